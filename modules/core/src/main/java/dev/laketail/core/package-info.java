/** Types, rows, changes and errors, shared by every source and every layer. */
@NullMarked
package dev.laketail.core;

import org.jspecify.annotations.NullMarked;
