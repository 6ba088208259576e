package dev.laketail.mysql.value;

import java.util.Arrays;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * The values of MariaDB's compressed columns. A first byte of zero precedes a value that is stored
 * as it is. Any other holds the method, a bit for "no zlib wrapper" and the size of the value's
 * length, which follows in big-endian order.
 */
final class CompressedValues {
  private static final int ZLIB = 8;

  private CompressedValues() {}

  static boolean areIn(LoggedType logged) {
    return logged.code() == LoggedType.COMPRESSED_BLOB
        || logged.code() == LoggedType.COMPRESSED_VARCHAR;
  }

  static byte[] expand(byte[] bytes, int start, int end) {
    if (start == end || bytes[start] == 0) {
      return Arrays.copyOfRange(bytes, Math.min(start + 1, end), end);
    }
    int header = bytes[start] & 0xff;
    if (header >> 4 != ZLIB) {
      throw new UnreadableValue("a column is compressed by an unknown method");
    }
    int data = start + 1 + (header & 7);
    byte[] value = new byte[(int) Bytes.bigEndian(bytes, start + 1, header & 7)];
    Inflater inflater = new Inflater((header & 8) != 0);
    try {
      inflater.setInput(bytes, data, end - data);
      if (inflater.inflate(value) != value.length) {
        throw new UnreadableValue("a compressed value is cut short");
      }
      return value;
    } catch (DataFormatException damaged) {
      throw new UnreadableValue("a compressed value is damaged");
    } finally {
      inflater.end();
    }
  }
}
