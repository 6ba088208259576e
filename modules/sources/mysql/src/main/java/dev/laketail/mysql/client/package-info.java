/** Connects to MySQL and MariaDB, and speaks their protocol. */
@NullMarked
package dev.laketail.mysql.client;

import org.jspecify.annotations.NullMarked;
