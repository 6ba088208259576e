package dev.laketail.mysql.value;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** An integer: little-endian in both forms, but a result gives MEDIUMINT four bytes. */
final class IntegerCodec implements Codec {
  private final int width;
  private final boolean unsigned;

  IntegerCodec(Declaration type) {
    width = type.width();
    unsigned = type.isUnsigned();
  }

  @Override
  public ValueType type() {
    if (width == Long.BYTES) {
      return unsigned ? ValueType.decimal(20, 0) : ValueType.LONG;
    }
    return width == Integer.BYTES && unsigned ? ValueType.LONG : ValueType.INT;
  }

  @Override
  public int readResult(byte[] bytes, int at, RowBuilder into) {
    return read(bytes, at, into) + (width == 3 ? 1 : 0);
  }

  @Override
  public @Nullable LoggedReader logged(LoggedType logged) {
    int code =
        switch (width) {
          case 1 -> LoggedType.TINY;
          case 2 -> LoggedType.SHORT;
          case 3 -> LoggedType.INT24;
          case 4 -> LoggedType.LONG;
          default -> LoggedType.LONGLONG;
        };
    return logged.code() == code ? this::read : null;
  }

  @Override
  public String literal(byte[] row, int cell) {
    return Cells.bigValue(row, cell).toString();
  }

  private int read(byte[] bytes, int at, RowBuilder into) {
    long value =
        unsigned
            ? Bytes.littleEndian(bytes, at, width)
            : Bytes.signedLittleEndian(bytes, at, width);
    if (unsigned && value < 0) {
      into.addUnscaled(BigInteger.valueOf(value & Long.MAX_VALUE).setBit(63));
    } else {
      into.addLong(value);
    }
    return at + width;
  }
}
