/** Rows to Parquet and back. A column is encoded once and can go into several files. */
@NullMarked
package dev.laketail.lake.parquet;

import org.jspecify.annotations.NullMarked;
