package dev.laketail.core.source;

import dev.laketail.core.Stamp;

/** Takes the rows of one read, on the thread that asked for it. */
public interface RowSink {
  /** Comes once, before any row. The order is zero unless the read is exact. */
  void begin(Stamp read);

  /** Takes a row with one cell for each column asked for. */
  void row(byte[] row);
}
