/** Iceberg tables: their catalog, their files and their commits. */
@NullMarked
package dev.laketail.lake;

import org.jspecify.annotations.NullMarked;
