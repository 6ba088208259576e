/** Queries a lake with embedded DuckDB. */
@NullMarked
package dev.laketail.app.sql;

import org.jspecify.annotations.NullMarked;
