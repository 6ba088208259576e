package dev.laketail.pipeline.derive;

import dev.laketail.pipeline.bronze.Origin;

/** One row of history. */
record Version(byte[] row, long validFrom, long validTo, long order, Origin origin) {
  static final long OPEN = Long.MAX_VALUE;
}
