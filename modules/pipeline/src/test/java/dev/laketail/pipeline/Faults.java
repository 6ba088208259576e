package dev.laketail.pipeline;

import dev.laketail.core.LaketailException;
import java.util.Random;

/** Decides when the simulated process dies, and when its source or catalog misbehaves. */
final class Faults {
  /** After it, no call of the process reaches the catalog or the source. */
  static final class Crash extends Error {
    private static final long serialVersionUID = 1L;
  }

  private final Random random;
  private long stepsLeft = Long.MAX_VALUE;
  private int mishapsLeft;

  Faults(long seed) {
    random = new Random(seed);
  }

  synchronized void restart(long crashAtStep, int mishaps) {
    stepsLeft = crashAtStep;
    mishapsLeft = mishaps;
  }

  /** Comes before and after each commit and each acknowledgement. */
  synchronized void step() {
    if (stepsLeft-- <= 0) {
      throw new Crash();
    }
  }

  synchronized boolean hasCrashed() {
    return stepsLeft < 0;
  }

  synchronized boolean happens(int oneIn) {
    return random.nextInt(oneIn) == 0 && mishapsLeft-- > 0;
  }

  void maybeDisconnect() {
    if (happens(25)) {
      throw new LaketailException(LaketailException.Kind.SOURCE_UNAVAILABLE, "Disconnected.");
    }
  }
}
