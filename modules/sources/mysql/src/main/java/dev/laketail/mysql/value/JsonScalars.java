package dev.laketail.mysql.value;

import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;

/** Prints the scalars of MySQL's binary JSON as the server does. */
final class JsonScalars {
  static final int LITERAL = 4;

  private static final int INT16 = 5;
  private static final int UINT16 = 6;
  private static final int INT32 = 7;
  private static final int UINT32 = 8;
  private static final int INT64 = 9;
  private static final int UINT64 = 10;
  private static final int DOUBLE = 11;
  private static final int STRING = 12;

  /** A value of an SQL type: that type's code, then its length and bytes. */
  private static final int OPAQUE = 15;

  private static final List<String> LITERALS = List.of("null", "true", "false");
  private static final String ESCAPED = "\"\\\b\f\n\r\t";
  private static final String ESCAPES = "\"\\bfnrt";
  private static final Base64.Encoder BASE64 = Base64.getMimeEncoder(76, new byte[] {'\n'});

  private JsonScalars() {}

  static boolean fitsIn(int type, int width) {
    return type >= LITERAL && type <= (width == 2 ? UINT16 : UINT32);
  }

  static void print(byte[] bytes, int type, int at, TextBuffer text) {
    switch (type) {
      case LITERAL -> text.append(LITERALS.get(bytes[at]));
      case INT16, INT32, INT64 ->
          text.appendSigned(Bytes.signedLittleEndian(bytes, at, integerBytes(type)));
      case UINT16, UINT32, UINT64 ->
          text.appendDigits(Bytes.littleEndian(bytes, at, integerBytes(type)), 1);
      case DOUBLE -> printDouble(Double.longBitsToDouble(Bytes.littleEndian(bytes, at, 8)), text);
      case STRING -> printString(bytes, dataStart(bytes, at), dataEnd(bytes, at), text);
      case OPAQUE ->
          printOpaque(
              bytes, bytes[at] & 0xff, dataStart(bytes, at + 1), dataEnd(bytes, at + 1), text);
      default -> throw BinaryJson.malformed();
    }
  }

  static TextBuffer printString(byte[] bytes, int start, int end, TextBuffer text) {
    Objects.checkFromToIndex(start, end, bytes.length);
    text.append('"');
    int from = start;
    for (int at = start; at < end; at++) {
      int next = bytes[at] & 0xff;
      if (next < ' ' || next == '"' || next == '\\') {
        text.append(bytes, from, at).append('\\');
        int escape = ESCAPED.indexOf(next);
        if (escape >= 0) {
          text.append(ESCAPES.charAt(escape));
        } else {
          text.append('u').appendHex(next, 4);
        }
        from = at + 1;
      }
    }
    return text.append(bytes, from, end).append('"');
  }

  private static int integerBytes(int type) {
    return 2 << ((type - INT16) / 2);
  }

  private static void printDouble(double value, TextBuffer text) {
    if (!Double.isFinite(value)) {
      throw BinaryJson.malformed();
    }
    if (!Doubles.print(value, text)) {
      text.append(".0");
    }
  }

  private static void printOpaque(byte[] bytes, int sqlType, int start, int end, TextBuffer text) {
    if (sqlType == LoggedType.DECIMAL) {
      PackedDecimals.print(bytes, start + 2, bytes[start], bytes[start + 1], text);
      return;
    }
    text.append('"');
    switch (sqlType) {
      case LoggedType.DATE -> Temporals.printDate(Bytes.littleEndian(bytes, start, 8), text);
      case LoggedType.OLD_TIME ->
          Temporals.printTime(Bytes.littleEndian(bytes, start, 8), Temporals.MAX_DIGITS, text);
      case LoggedType.OLD_DATETIME, LoggedType.OLD_TIMESTAMP ->
          Temporals.printDateTime(Bytes.littleEndian(bytes, start, 8), Temporals.MAX_DIGITS, text);
      default -> {
        String encoded = BASE64.encodeToString(Arrays.copyOfRange(bytes, start, end));
        text.append("base64:type").appendDigits(sqlType, 1).append(':');
        text.append(encoded.replace("\n", "\\n"));
      }
    }
    text.append('"');
  }

  /** A length has seven bits in each byte, the lowest first, and the high bit says more follow. */
  private static int dataStart(byte[] bytes, int lengthAt) {
    int at = lengthAt;
    while (bytes[at] < 0) {
      at++;
    }
    return at + 1;
  }

  private static int dataEnd(byte[] bytes, int lengthAt) {
    int start = dataStart(bytes, lengthAt);
    int length = 0;
    for (int at = start - 1; at >= lengthAt; at--) {
      length = length << 7 | (bytes[at] & 0x7f);
    }
    return start + length;
  }
}
