/** Turns the binlog's transactions into changes of the followed tables. */
@NullMarked
package dev.laketail.mysql.stream;

import org.jspecify.annotations.NullMarked;
