/** Writes tables, numbers and JSON for people and programs. */
@NullMarked
package dev.laketail.app.text;

import org.jspecify.annotations.NullMarked;
