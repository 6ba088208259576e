/** The bronze table: what it records of its source table, and its rows. */
@NullMarked
package dev.laketail.pipeline.bronze;

import org.jspecify.annotations.NullMarked;
