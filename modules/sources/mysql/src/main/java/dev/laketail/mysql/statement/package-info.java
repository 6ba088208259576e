/** Tells what a logged statement does to which tables, without understanding the rest of it. */
@NullMarked
package dev.laketail.mysql.statement;

import org.jspecify.annotations.NullMarked;
