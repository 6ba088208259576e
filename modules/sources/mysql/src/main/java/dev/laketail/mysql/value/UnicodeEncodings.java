package dev.laketail.mysql.value;

import dev.laketail.core.Utf8;

/** The encodings of Unicode. The server lets them hold lone surrogates, which UTF-8 cannot. */
final class UnicodeEncodings {
  static final Encoding UTF8 = new Variable();
  static final Encoding UCS2 = new Fixed(2);
  static final Encoding UTF32 = new Fixed(4);
  static final Encoding UTF16 = new Paired(true);
  static final Encoding UTF16LE = new Paired(false);

  private UnicodeEncodings() {}

  private static long checked(long codePoint, int length) {
    boolean valid =
        codePoint < Character.MIN_SURROGATE
            || (codePoint > Character.MAX_SURROGATE && codePoint <= Character.MAX_CODE_POINT);
    return Encoding.character(valid ? (int) codePoint : Encoding.UNKNOWN, length);
  }

  private static final class Variable extends Encoding {
    @Override
    int unchangedEnd(byte[] bytes, int start, int end) {
      return Utf8.validEnd(bytes, start, end);
    }

    @Override
    long next(byte[] bytes, int at, int end) {
      if (bytes[at] >= 0) {
        return character(bytes[at], 1);
      }
      int announced = Integer.numberOfLeadingZeros(~bytes[at] << 24);
      int codePoint = bytes[at] & 0x7f >> announced;
      int length = 1;
      while (length < announced && at + length < end && (bytes[at + length] & 0xc0) == 0x80) {
        codePoint = codePoint << 6 | (bytes[at + length++] & 0x3f);
      }
      return character(Utf8.validEnd(bytes, at, at + length) > at ? codePoint : UNKNOWN, length);
    }
  }

  private static final class Fixed extends Encoding {
    private final int width;

    Fixed(int width) {
      this.width = width;
    }

    @Override
    long next(byte[] bytes, int at, int end) {
      return end - at < width
          ? character(UNKNOWN, end - at)
          : checked(Bytes.bigEndian(bytes, at, width), width);
    }
  }

  private static final class Paired extends Encoding {
    private final boolean bigEndian;

    Paired(boolean bigEndian) {
      this.bigEndian = bigEndian;
    }

    @Override
    long next(byte[] bytes, int at, int end) {
      if (end - at < 2) {
        return character(UNKNOWN, 1);
      }
      char first = unit(bytes, at);
      return end - at >= 4 && Character.isSurrogatePair(first, unit(bytes, at + 2))
          ? character(Character.toCodePoint(first, unit(bytes, at + 2)), 4)
          : checked(first, 2);
    }

    private char unit(byte[] bytes, int at) {
      return (char) (bigEndian ? Bytes.bigEndian(bytes, at, 2) : Bytes.littleEndian(bytes, at, 2));
    }
  }
}
