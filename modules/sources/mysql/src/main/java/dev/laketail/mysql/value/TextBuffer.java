package dev.laketail.mysql.value;

import dev.laketail.core.RowBuilder;
import dev.laketail.core.Utf8;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** UTF-8 text on its way into a cell. Not thread-safe. */
final class TextBuffer {
  private static final int INITIAL_BYTES = 256;

  /** Below the size from which a row under construction refers to a value's own bytes. */
  private static final int KEPT_BYTES = 32 << 10;

  private static final ThreadLocal<TextBuffer> SCRATCH = ThreadLocal.withInitial(TextBuffer::new);

  private byte[] bytes = new byte[INITIAL_BYTES];
  private int size;

  /** Returns this thread's buffer, emptied. */
  static TextBuffer scratch() {
    TextBuffer buffer = SCRATCH.get();
    buffer.size = 0;
    return buffer;
  }

  TextBuffer append(char ascii) {
    reserve(1);
    bytes[size++] = (byte) ascii;
    return this;
  }

  TextBuffer append(String ascii) {
    reserve(ascii.length());
    for (int i = 0; i < ascii.length(); i++) {
      bytes[size++] = (byte) ascii.charAt(i);
    }
    return this;
  }

  TextBuffer append(byte[] source, int from, int end) {
    reserve(end - from);
    System.arraycopy(source, from, bytes, size, end - from);
    size += end - from;
    return this;
  }

  TextBuffer appendCodePoint(int codePoint) {
    if (codePoint < 0x80) {
      return append((char) codePoint);
    }
    int trailing = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
    reserve(1 + trailing);
    bytes[size++] = (byte) (0xff80 >> trailing | codePoint >> (6 * trailing));
    for (int i = trailing - 1; i >= 0; i--) {
      bytes[size++] = (byte) (0x80 | (codePoint >> (6 * i) & 0x3f));
    }
    return this;
  }

  /** Appends an unsigned number, with leading zeros up to the given count of digits. */
  TextBuffer appendDigits(long value, int leastDigits) {
    if (value < 0) {
      return append(Long.toUnsignedString(value));
    }
    int digits = 1;
    for (long rest = value / 10; rest > 0; rest /= 10) {
      digits++;
    }
    digits = Math.max(digits, leastDigits);
    reserve(digits);
    long rest = value;
    for (int i = digits - 1; i >= 0; i--, rest /= 10) {
      bytes[size + i] = (byte) ('0' + rest % 10);
    }
    size += digits;
    return this;
  }

  TextBuffer appendSigned(long value) {
    return value < 0 ? append('-').appendDigits(-value, 1) : appendDigits(value, 1);
  }

  TextBuffer appendHex(int value, int digits) {
    for (int i = digits - 1; i >= 0; i--) {
      append(Character.forDigit(value >> (4 * i) & 15, 16));
    }
    return this;
  }

  /** Returns the array whose first {@link #size} bytes are the text, until the next change. */
  byte[] array() {
    return bytes;
  }

  int size() {
    return size;
  }

  void addTo(RowBuilder row) {
    row.addBytes(bytes, 0, size);
    release();
  }

  /** Adds text that comes from a utf8mb4 value, and so may hold surrogates. */
  void addCheckedTo(RowBuilder row) {
    byte[] text = bytes;
    int length = size;
    if (Utf8.validEnd(text, 0, length) == length) {
      addTo(row);
    } else {
      bytes = new byte[INITIAL_BYTES];
      UnicodeEncodings.UTF8.add(text, 0, length, row);
    }
  }

  @Override
  public String toString() {
    return new String(bytes, 0, size, StandardCharsets.UTF_8);
  }

  /** Makes room for more bytes, which spares a large value the copies of growing. */
  void reserve(int more) {
    if (more > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), size + size / 2));
    }
  }

  private void release() {
    if (bytes.length > KEPT_BYTES) {
      bytes = new byte[INITIAL_BYTES];
    }
    size = 0;
  }
}
