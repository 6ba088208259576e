package dev.laketail.postgres.value;

import dev.laketail.core.Cells;
import dev.laketail.core.ValueType;
import dev.laketail.core.Values;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** What all codecs share. By default a column is copied in its type's own binary form. */
abstract class Codec implements ColumnCodec {
  private static final VarHandle SHORTS = bigEndian(short[].class);
  private static final VarHandle INTS = bigEndian(int[].class);
  private static final VarHandle LONGS = bigEndian(long[].class);

  private final ValueType type;

  Codec(ValueType type) {
    this.type = type;
  }

  @Override
  public final ValueType type() {
    return type;
  }

  @Override
  public String select(String quotedColumn) {
    return quotedColumn;
  }

  @Override
  public final String literal(byte[] row, int at) {
    return Cells.isRaw(row, at) ? Cells.stringValue(row, Cells.rawText(row, at)) : format(row, at);
  }

  /** Returns the literal of a cell that is not raw. */
  String format(byte[] row, int at) {
    return String.valueOf(Values.of(type, row, at));
  }

  static short int16(byte[] bytes, int at) {
    return (short) SHORTS.get(bytes, at);
  }

  static int int32(byte[] bytes, int at) {
    return (int) INTS.get(bytes, at);
  }

  static long int64(byte[] bytes, int at) {
    return (long) LONGS.get(bytes, at);
  }

  static String ascii(byte[] bytes, int offset, int length) {
    return new String(bytes, offset, length, StandardCharsets.ISO_8859_1);
  }

  static boolean isDigit(byte character) {
    return character >= '0' && character <= '9';
  }

  static long digits(byte[] bytes, int from, int to) {
    long value = 0;
    for (int i = from; i < to; i++) {
      value = value * 10 + (bytes[i] - '0');
    }
    return value;
  }

  private static VarHandle bigEndian(Class<?> view) {
    return MethodHandles.byteArrayViewVarHandle(view, ByteOrder.BIG_ENDIAN);
  }
}
