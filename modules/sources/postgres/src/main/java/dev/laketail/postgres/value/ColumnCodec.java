package dev.laketail.postgres.value;

import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;

/**
 * Reads the values of one column type. Both ways of reading add one cell, and the same one for the
 * same value. Codecs are thread-safe, and NULL never reaches them.
 *
 * <p>Reading may overwrite the bytes of the value, and the row may borrow them until it is built.
 */
public interface ColumnCodec {
  ValueType type();

  /** Returns the expression that a binary COPY selects for this column. */
  String select(String quotedColumn);

  /** Reads what a binary COPY sent for {@link #select}. */
  void readBinary(byte[] bytes, int offset, int length, RowBuilder out);

  /** Reads the text of the type's output function, which is what pgoutput sends. */
  void readText(byte[] bytes, int offset, int length, RowBuilder out);

  /** Returns unquoted text that PostgreSQL parses back to the value of this cell. */
  String literal(byte[] row, int at);
}
