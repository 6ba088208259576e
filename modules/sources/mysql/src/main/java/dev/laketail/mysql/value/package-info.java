/** Turns MySQL's and MariaDB's values into cells, with the same bytes from a copy and the log. */
@NullMarked
package dev.laketail.mysql.value;

import org.jspecify.annotations.NullMarked;
