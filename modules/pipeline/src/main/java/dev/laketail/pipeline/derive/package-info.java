/** Silver and history as a function of bronze. */
@NullMarked
package dev.laketail.pipeline.derive;

import org.jspecify.annotations.NullMarked;
