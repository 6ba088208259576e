package dev.laketail.mysql.value;

import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import org.jspecify.annotations.Nullable;

/** Reads the values of one column type. Thread-safe. */
public interface Codec {
  ValueType type();

  /** Returns the expression that a query selects for {@link #readResult}. */
  default String selected(String quotedColumn) {
    return quotedColumn;
  }

  /**
   * Adds one value, not NULL, of a result row in the binary protocol and returns the offset after
   * it. The session is in UTC, allows invalid dates and leaves results in their character set.
   */
  int readResult(byte[] bytes, int at, RowBuilder into);

  /** Returns the reader of row images, or null if a column of this type is never logged so. */
  @Nullable LoggedReader logged(LoggedType logged);

  /** Returns an SQL literal that equals the cell, which is not NULL, and can use an index. */
  String literal(byte[] row, int cell);
}
