package dev.laketail.postgres.value;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.stream.LongStream;

/**
 * A numeric with a declared precision. Values of up to 18 digits take a path without objects,
 * whatever the width of their column. The binary form is 16-bit numbers:
 *
 * <pre>
 * group count, weight (the first group's power of 10,000), sign, printed scale, groups of 4 digits
 * </pre>
 */
final class DecimalCodec extends Codec {
  private static final int HEADER_BYTES = 8;
  private static final int POSITIVE = 0;
  private static final int NEGATIVE = 0x4000;
  private static final int NAN = 0xc000;
  private static final int INFINITY = 0xd000;

  private static final int LONG_DIGITS = 18;
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> power * 10).limit(LONG_DIGITS + 1).toArray();
  private static final long NO_FIT = -1;

  private final int scale;
  private final int fastDigits;

  DecimalCodec(int precision, int scale) {
    super(ValueType.decimal(precision, scale));
    this.scale = scale;
    fastDigits = Math.min(precision, LONG_DIGITS);
  }

  static ColumnCodec forTypmod(int typmod) {
    if (typmod < 0) {
      return StringCodecs.ANY;
    }
    // After an offset of 4: the precision in the upper half, a signed scale in the lowest 11 bits.
    int precision = (typmod - 4) >>> 16;
    int scale = (typmod - 4) << 21 >> 21;
    int digits = scale < 0 ? precision - scale : Math.max(precision, scale);
    return digits > ValueType.MAX_DECIMAL_PRECISION
        ? StringCodecs.ANY
        : new DecimalCodec(digits, Math.max(scale, 0));
  }

  @Override
  public void readBinary(byte[] bytes, int offset, int length, RowBuilder out) {
    int sign = int16(bytes, offset + 4) & 0xffff;
    if (sign != POSITIVE && sign != NEGATIVE) {
      addRaw(sign == NAN ? "NaN" : sign == INFINITY ? "Infinity" : "-Infinity", out);
      return;
    }
    long unscaled = binaryMagnitude(bytes, offset, length);
    if (unscaled != NO_FIT) {
      out.addLong(sign == NEGATIVE ? -unscaled : unscaled);
    } else {
      BigDecimal magnitude = wideBinaryMagnitude(bytes, offset, length);
      add(sign == NEGATIVE ? magnitude.negate() : magnitude, out);
    }
  }

  @Override
  public void readText(byte[] bytes, int offset, int length, RowBuilder out) {
    int end = offset + length;
    if (!isDigit(bytes[end - 1])) {
      addRaw(ascii(bytes, offset, length), out);
      return;
    }
    boolean negative = bytes[offset] == '-';
    int start = negative ? offset + 1 : offset;
    int point = scale == 0 ? end : end - scale - 1;
    long unscaled = textMagnitude(bytes, start, point, end);
    if (unscaled != NO_FIT) {
      out.addLong(negative ? -unscaled : unscaled);
    } else {
      add(new BigDecimal(ascii(bytes, offset, length)), out);
    }
  }

  @Override
  String format(byte[] row, int at) {
    return new BigDecimal(Cells.bigValue(row, at), scale).toPlainString();
  }

  private long binaryMagnitude(byte[] bytes, int offset, int length) {
    if (int16(bytes, offset + 6) > scale) {
      return NO_FIT;
    }
    long unscaled = 0;
    int exponent = 4 * int16(bytes, offset + 2) + scale;
    for (int at = offset + HEADER_BYTES; at < offset + length; at += 2, exponent -= 4) {
      int group = int16(bytes, at);
      int room = fastDigits - exponent;
      if (room <= 0 || (room < 4 && group >= POWERS_OF_TEN[room])) {
        return NO_FIT;
      }
      unscaled += exponent < 0 ? group / POWERS_OF_TEN[-exponent] : group * POWERS_OF_TEN[exponent];
    }
    return unscaled;
  }

  private static BigDecimal wideBinaryMagnitude(byte[] bytes, int offset, int length) {
    BigInteger groups = BigInteger.ZERO;
    int exponent = 4 * (int16(bytes, offset + 2) + 1);
    for (int at = offset + HEADER_BYTES; at < offset + length; at += 2, exponent -= 4) {
      groups =
          groups.multiply(BigInteger.valueOf(10_000)).add(BigInteger.valueOf(int16(bytes, at)));
    }
    return new BigDecimal(groups, -exponent)
        .setScale(int16(bytes, offset + 6), RoundingMode.UNNECESSARY);
  }

  private long textMagnitude(byte[] bytes, int start, int point, int end) {
    long unscaled = 0;
    if (point < start) {
      return NO_FIT;
    }
    for (int at = start; at < end; at++) {
      if ((bytes[at] == '.') != (at == point)) {
        return NO_FIT;
      }
      if (at != point) {
        if (unscaled >= POWERS_OF_TEN[fastDigits - 1]) {
          return NO_FIT;
        }
        unscaled = unscaled * 10 + (bytes[at] - '0');
      }
    }
    return unscaled;
  }

  /** A value outside the declared type is kept as text, never rounded. */
  private void add(BigDecimal value, RowBuilder out) {
    if (value.scale() <= scale && value.setScale(scale).precision() <= type().precision()) {
      out.addUnscaled(value.setScale(scale).unscaledValue());
    } else {
      addRaw(value.toPlainString(), out);
    }
  }

  private static void addRaw(String text, RowBuilder out) {
    out.startRaw().addNull().addString(text);
  }
}
