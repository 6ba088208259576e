/** Reads tables without a global lock. */
@NullMarked
package dev.laketail.mysql.copy;

import org.jspecify.annotations.NullMarked;
