package dev.laketail.mysql.value;

import dev.laketail.core.Cells;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.HexFormat;

/** Reads the numbers that results, row images and binary JSON are made of. */
public final class Bytes {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Bytes() {}

  /** Reads up to eight bytes as an unsigned number. */
  public static long littleEndian(byte[] bytes, int at, int length) {
    if (length > 0 && at + Long.BYTES <= bytes.length) {
      return (long) LONGS.get(bytes, at) & (-1L >>> (64 - 8 * length));
    }
    long value = 0;
    for (int i = length - 1; i >= 0; i--) {
      value = value << 8 | (bytes[at + i] & 0xff);
    }
    return value;
  }

  static long signedLittleEndian(byte[] bytes, int at, int length) {
    int unusedBits = 64 - 8 * length;
    return littleEndian(bytes, at, length) << unusedBits >> unusedBits;
  }

  /** Reads up to eight bytes as an unsigned number. */
  static long bigEndian(byte[] bytes, int at, int length) {
    return Long.reverseBytes(littleEndian(bytes, at, length)) >>> (64 - 8 * length);
  }

  /** Returns where a string starts that follows its length in the protocol's packed form. */
  static int stringStart(byte[] bytes, int at) {
    int first = bytes[at] & 0xff;
    return at + (first < 0xfc ? 1 : first == 0xfc ? 3 : first == 0xfd ? 4 : 9);
  }

  /** Returns where such a string ends. */
  static int stringEnd(byte[] bytes, int at) {
    int start = stringStart(bytes, at);
    int length =
        start == at + 1 ? bytes[at] & 0xff : (int) littleEndian(bytes, at + 1, start - at - 1);
    return start + length;
  }

  /** Returns the text that keeps bytes which the lake type cannot hold, such as 0xE9. */
  static String hexNumber(byte[] bytes, int from, int end) {
    return "0x" + HexFormat.of().withUpperCase().formatHex(bytes, from, end);
  }

  static String hexLiteral(byte[] bytes, int from, int end) {
    return "x'" + HexFormat.of().formatHex(bytes, from, end) + "'";
  }

  static String hexLiteral(byte[] row, int cell) {
    return hexLiteral(row, Cells.valueStart(row, cell), Cells.next(row, cell));
  }
}
