/** Times laketail and its peers on one PostgreSQL server. */
@NullMarked
package dev.laketail.bench;

import org.jspecify.annotations.NullMarked;
