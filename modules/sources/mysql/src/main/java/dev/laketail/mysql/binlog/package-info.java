/** Reads the binlog as whole transactions, and finds places in it. */
@NullMarked
package dev.laketail.mysql.binlog;

import org.jspecify.annotations.NullMarked;
