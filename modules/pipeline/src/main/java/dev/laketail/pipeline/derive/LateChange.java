package dev.laketail.pipeline.derive;

import dev.laketail.pipeline.store.Key;
import java.util.Set;

/** Changes arrived after later ones that they bear on, so bronze must be read in order again. */
final class LateChange extends RuntimeException {
  /** Beyond this many late keys, the whole table is derived again. */
  static final int MAX_KEYS = 100_000;

  private static final long serialVersionUID = 1L;

  private final transient Set<Key> keys;

  private LateChange(Set<Key> keys) {
    this.keys = keys;
  }

  static LateChange ofTable() {
    return new LateChange(Set.of());
  }

  static LateChange ofKeys(Set<Key> keys) {
    return new LateChange(keys);
  }

  /** Empty if the whole table is concerned. */
  Set<Key> keys() {
    return keys;
  }
}
