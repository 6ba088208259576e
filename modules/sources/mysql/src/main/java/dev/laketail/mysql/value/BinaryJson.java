package dev.laketail.mysql.value;

import java.util.Arrays;

/**
 * A value in MySQL's binary JSON. An object or array is laid out as follows, with numbers of two
 * bytes or, in its large form, four. Offsets count from its start, and edits in place leave gaps.
 *
 * <pre>
 * count, size, for each key (offset, length: 2 bytes), for each value (type: 1 byte, offset), data
 * </pre>
 *
 * <p>A scalar that fits in the place of its offset stands there.
 */
record BinaryJson(byte[] bytes, int type, int at) implements JsonValue {
  private static final int LARGE_OBJECT = 1;
  private static final int SMALL_ARRAY = 2;
  private static final int LARGE_ARRAY = 3;

  /** The server refuses documents that are nested more than 100 deep. */
  private static final int MAX_DEPTH = 200;

  private static final BinaryJson NULL = new BinaryJson(new byte[1], JsonScalars.LITERAL, 0);

  /** An empty value, which a lenient sql_mode puts in a NOT NULL column, is a JSON null. */
  static BinaryJson document(byte[] bytes, int start, int end) {
    return start == end ? NULL : new BinaryJson(bytes, bytes[start], start + 1);
  }

  static UnreadableValue malformed() {
    return new UnreadableValue("a JSON value is malformed");
  }

  boolean isObject() {
    return type >= 0 && type <= LARGE_OBJECT;
  }

  boolean isArray() {
    return type == SMALL_ARRAY || type == LARGE_ARRAY;
  }

  int count() {
    return number(at);
  }

  byte[] key(int index) {
    return Arrays.copyOfRange(bytes, keyStart(index), keyEnd(index));
  }

  BinaryJson child(int index) {
    int entry = valueEntry(index);
    return new BinaryJson(bytes, bytes[entry], valueAt(entry));
  }

  @Override
  public void print(TextBuffer text) {
    print(0, text);
  }

  private void print(int depth, TextBuffer text) {
    if (!isObject() && !isArray()) {
      JsonScalars.print(bytes, type, at, text);
      return;
    }
    if (depth > MAX_DEPTH) {
      throw malformed();
    }
    text.append(isObject() ? '{' : '[');
    int count = count();
    for (int i = 0; i < count; i++) {
      if (i > 0) {
        text.append(", ");
      }
      if (isObject()) {
        JsonScalars.printString(bytes, keyStart(i), keyEnd(i), text).append(": ");
      }
      int entry = valueEntry(i);
      if (bytes[entry] > LARGE_ARRAY) {
        JsonScalars.print(bytes, bytes[entry], valueAt(entry), text);
      } else {
        child(i).print(depth + 1, text);
      }
    }
    text.append(isObject() ? '}' : ']');
  }

  private int width() {
    return type == LARGE_OBJECT || type == LARGE_ARRAY ? 4 : 2;
  }

  private int number(int offset) {
    return (int) Bytes.littleEndian(bytes, offset, width());
  }

  private int keyEntry(int index) {
    return at + 2 * width() + index * (width() + 2);
  }

  private int keyStart(int index) {
    return at + number(keyEntry(index));
  }

  private int keyEnd(int index) {
    return keyStart(index) + (int) Bytes.littleEndian(bytes, keyEntry(index) + width(), 2);
  }

  private int valueEntry(int index) {
    return keyEntry(isObject() ? count() : 0) + index * (1 + width());
  }

  private int valueAt(int entry) {
    return JsonScalars.fitsIn(bytes[entry], width()) ? entry + 1 : at + number(entry + 1);
  }
}
