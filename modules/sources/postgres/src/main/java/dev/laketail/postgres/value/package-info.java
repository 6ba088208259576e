/** Turns PostgreSQL's values into cells, with the same bytes from a copy and from the log. */
@NullMarked
package dev.laketail.postgres.value;

import org.jspecify.annotations.NullMarked;
