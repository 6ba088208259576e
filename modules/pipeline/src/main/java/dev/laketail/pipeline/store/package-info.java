/** A map from keys to rows in local files, outside the heap. */
@NullMarked
package dev.laketail.pipeline.store;

import org.jspecify.annotations.NullMarked;
