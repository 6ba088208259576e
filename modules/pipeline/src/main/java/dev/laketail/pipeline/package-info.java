/** Runs a source into a lake, and reports on it. */
@NullMarked
package dev.laketail.pipeline;

import org.jspecify.annotations.NullMarked;
