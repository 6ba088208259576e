/** The command line: one class for each command. */
@NullMarked
package dev.laketail.app;

import org.jspecify.annotations.NullMarked;
