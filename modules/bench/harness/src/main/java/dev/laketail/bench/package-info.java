/** Times laketail and its peers on one database server. */
@NullMarked
package dev.laketail.bench;

import org.jspecify.annotations.NullMarked;
