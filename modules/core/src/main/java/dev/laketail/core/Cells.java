package dev.laketail.core;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Reads the cells of a row. A row is one immutable byte array that holds its cells back to back,
 * and a cell is addressed by its offset:
 *
 * <pre>
 * 0..251  a value of that many bytes, which follow
 * 252     a longer value: four bytes of length, then the value
 * 253     NULL
 * 254     not sent by the source
 * 255     a value that the lake type cannot hold: the cell that stands in for it, then its text
 * </pre>
 *
 * <p>Every number but a float is the shortest little-endian two's complement that holds it, so
 * equal values have equal bytes whatever the width of their column.
 */
public final class Cells {
  static final int LONG_VALUE = 252;
  static final int NULL = 253;
  static final int UNSENT = 254;
  static final int RAW = 255;

  static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Cells() {}

  public static boolean isValue(byte[] row, int at) {
    return (row[at] & 0xff) <= LONG_VALUE;
  }

  public static boolean isNull(byte[] row, int at) {
    return row[at] == (byte) NULL;
  }

  public static boolean isUnsent(byte[] row, int at) {
    return row[at] == (byte) UNSENT;
  }

  public static boolean isRaw(byte[] row, int at) {
    return row[at] == (byte) RAW;
  }

  /** Returns the cell that the lake stores: this one, or the stand-in of a raw cell. */
  public static int stored(byte[] row, int at) {
    return isRaw(row, at) ? at + 1 : at;
  }

  /** Returns the cell that holds a raw cell's text. */
  public static int rawText(byte[] row, int at) {
    return next(row, at + 1);
  }

  /** Returns the offset of the following cell, which is the row's length after the last. */
  public static int next(byte[] row, int at) {
    int header = row[at] & 0xff;
    if (header < LONG_VALUE) {
      return at + 1 + header;
    }
    return switch (header) {
      case LONG_VALUE -> at + 5 + (int) INTS.get(row, at + 1);
      case RAW -> next(row, rawText(row, at));
      default -> at + 1;
    };
  }

  /** Returns the offset of the cell with this number, counted from zero. */
  public static int offsetOf(byte[] row, int column) {
    int at = 0;
    for (int i = 0; i < column; i++) {
      at = next(row, at);
    }
    return at;
  }

  public static boolean hasUnsent(byte[] row) {
    for (int at = 0; at < row.length; at = next(row, at)) {
      if (isUnsent(row, at)) {
        return true;
      }
    }
    return false;
  }

  public static int valueStart(byte[] row, int at) {
    return row[at] == (byte) LONG_VALUE ? at + 5 : at + 1;
  }

  public static int valueLength(byte[] row, int at) {
    int header = row[at] & 0xff;
    return header == LONG_VALUE ? (int) INTS.get(row, at + 1) : header;
  }

  /** Reads a number of up to eight bytes; a float or double gives its bits. */
  public static long longValue(byte[] row, int at) {
    int length = row[at];
    if (at + 9 <= row.length) {
      int unusedBits = 64 - 8 * length;
      return (long) LONGS.get(row, at + 1) << unusedBits >> unusedBits;
    }
    long value = row[at + length];
    for (int i = length - 1; i > 0; i--) {
      value = value << 8 | (row[at + i] & 0xff);
    }
    return value;
  }

  public static BigInteger bigValue(byte[] row, int at) {
    byte[] bigEndian = new byte[row[at]];
    for (int i = 0; i < bigEndian.length; i++) {
      bigEndian[i] = row[at + bigEndian.length - i];
    }
    return new BigInteger(bigEndian);
  }

  public static byte[] bytesValue(byte[] row, int at) {
    return Arrays.copyOfRange(row, valueStart(row, at), next(row, at));
  }

  public static String stringValue(byte[] row, int at) {
    return new String(row, valueStart(row, at), valueLength(row, at), StandardCharsets.UTF_8);
  }

  public static boolean equal(byte[] row, int at, byte[] other, int otherAt) {
    return Arrays.equals(row, at, next(row, at), other, otherAt, next(other, otherAt));
  }
}
