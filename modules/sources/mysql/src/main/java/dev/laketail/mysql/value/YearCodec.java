package dev.laketail.mysql.value;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import org.jspecify.annotations.Nullable;

/** A year: two bytes in a result, and in the log one byte that counts from 1900, or is 0 for 0. */
final class YearCodec implements Codec {
  private final boolean twoDigits;

  YearCodec(boolean twoDigits) {
    this.twoDigits = twoDigits;
  }

  @Override
  public ValueType type() {
    return ValueType.INT;
  }

  @Override
  public int readResult(byte[] bytes, int at, RowBuilder into) {
    into.addLong(Bytes.littleEndian(bytes, at, 2));
    return at + 2;
  }

  @Override
  public @Nullable LoggedReader logged(LoggedType logged) {
    return logged.code() == LoggedType.YEAR ? this::readLogged : null;
  }

  @Override
  public String literal(byte[] row, int cell) {
    return Long.toString(Cells.longValue(row, cell));
  }

  private int readLogged(byte[] bytes, int at, RowBuilder into) {
    int year = bytes[at] == 0 ? 0 : 1900 + (bytes[at] & 0xff);
    into.addLong(twoDigits ? year % 100 : year);
    return at + 1;
  }
}
