package dev.laketail.mysql.value;

import dev.laketail.core.RowBuilder;

/** Reads one column of the binlog's row images. Thread-safe. */
@FunctionalInterface
public interface LoggedReader {
  /**
   * Adds one value, not NULL, and returns the offset after it.
   *
   * @throws UnreadableValue if the bytes are no value of the column
   */
  int read(byte[] bytes, int at, RowBuilder into);
}
