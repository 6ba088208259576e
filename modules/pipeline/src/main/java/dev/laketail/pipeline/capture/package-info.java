/** From the source into bronze: the log in rounds, and the first snapshot. */
@NullMarked
package dev.laketail.pipeline.capture;

import org.jspecify.annotations.NullMarked;
