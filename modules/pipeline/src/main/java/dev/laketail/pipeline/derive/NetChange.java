package dev.laketail.pipeline.derive;

import dev.laketail.pipeline.store.Key;
import org.jspecify.annotations.Nullable;

/**
 * All that one transaction did to one key.
 *
 * @param row null if the key is gone
 * @param inherits whether unsent cells are those of the key's previous row, and not unknown
 */
record NetChange(
    Key key, byte @Nullable [] row, Before before, boolean inherits, Transaction transaction) {

  /** Whether the transaction found the key there, which checks that bronze is complete. */
  enum Before {
    PRESENT,
    ABSENT,
    UNKNOWN
  }
}
