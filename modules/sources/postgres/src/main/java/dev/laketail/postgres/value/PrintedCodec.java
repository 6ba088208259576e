package dev.laketail.postgres.value;

import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;

/** A type that the server prints for a copy too, so that one parser serves copy and log. */
abstract class PrintedCodec extends Codec {
  PrintedCodec(ValueType type) {
    super(type);
  }

  /**
   * Unlike a cast to text, concat always calls the output function. IS NOT NULL would be false for
   * a composite with a NULL field.
   */
  @Override
  public final String select(String quotedColumn) {
    return "CASE WHEN %1$s IS DISTINCT FROM NULL THEN pg_catalog.concat(%1$s) END"
        .formatted(quotedColumn);
  }

  @Override
  public final void readBinary(byte[] bytes, int offset, int length, RowBuilder out) {
    readText(bytes, offset, length, out);
  }
}
