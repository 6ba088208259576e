/** Follows MySQL and MariaDB through the binlog. */
@NullMarked
package dev.laketail.mysql;

import org.jspecify.annotations.NullMarked;
