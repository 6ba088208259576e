package dev.laketail.pipeline.derive;

/** One row of history. */
record Version(byte[] row, long validFrom, long validTo, long order, boolean wasRead) {
  static final long OPEN = Long.MAX_VALUE;
}
