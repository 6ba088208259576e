package dev.laketail.mysql.value;

import java.util.stream.LongStream;

/**
 * Reads a DECIMAL as it is stored. From the point outwards, each nine digits take four big-endian
 * bytes, and the rest at either end as few as hold them. The first bit is flipped, and a negative
 * number has all its bits inverted.
 */
final class PackedDecimals {
  static final int LONG_DIGITS = 18;

  private static final int GROUP_DIGITS = 9;
  private static final int[] GROUP_BYTES = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> power * 10).limit(GROUP_DIGITS + 1).toArray();

  private PackedDecimals() {}

  static int size(int precision, int scale) {
    return partBytes(precision - scale) + partBytes(scale);
  }

  /** Returns the unscaled value of a decimal of at most {@link #LONG_DIGITS} digits. */
  static long unscaled(byte[] bytes, int start, int precision, int scale) {
    long value = 0;
    int at = start;
    for (int left = precision; left > 0; ) {
      int digits = groupDigits(left, scale);
      value = value * POWERS_OF_TEN[digits] + group(bytes, start, at, digits);
      at += GROUP_BYTES[digits];
      left -= digits;
    }
    return bytes[start] < 0 ? value : -value;
  }

  /** Prints as the server does: no leading zeros, and every digit of the scale. */
  static void print(byte[] bytes, int start, int precision, int scale, TextBuffer text) {
    if (bytes[start] >= 0) {
      text.append('-');
    }
    boolean begun = false;
    int at = start;
    for (int left = precision; left > 0; ) {
      int digits = groupDigits(left, scale);
      long group = group(bytes, start, at, digits);
      if (left == scale) {
        text.append(begun ? "." : "0.");
        begun = true;
      }
      if (begun || group != 0 || left == digits) {
        text.appendDigits(group, begun ? digits : 1);
        begun = true;
      }
      at += GROUP_BYTES[digits];
      left -= digits;
    }
  }

  private static int partBytes(int digits) {
    return digits / GROUP_DIGITS * Integer.BYTES + GROUP_BYTES[digits % GROUP_DIGITS];
  }

  /** Returns the digits of the next group, given how many digits are left in all. */
  private static int groupDigits(int left, int scale) {
    return left > scale ? (left - scale - 1) % GROUP_DIGITS + 1 : Math.min(left, GROUP_DIGITS);
  }

  private static long group(byte[] bytes, int start, int at, int digits) {
    int bits = 8 * GROUP_BYTES[digits];
    long group = Bytes.bigEndian(bytes, at, GROUP_BYTES[digits]);
    if (at == start) {
      group ^= 1L << (bits - 1);
    }
    return bytes[start] < 0 ? group : group ^ ((1L << bits) - 1);
  }
}
