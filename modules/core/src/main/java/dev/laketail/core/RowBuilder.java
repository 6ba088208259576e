package dev.laketail.core;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Builds rows in the layout of {@link Cells}, one after another. Not thread-safe. */
public final class RowBuilder {
  /** From this size on, a value is copied only once, straight into the finished row. */
  private static final int BORROWED_BYTES = 64 << 10;

  private record Borrowed(int insertAt, byte[] bytes, int offset, int length) {}

  private final List<Borrowed> borrowed = new ArrayList<>();
  private byte[] buffer = new byte[256];
  private int size;

  public RowBuilder addNull() {
    return addHeader(Cells.NULL);
  }

  public RowBuilder addUnsent() {
    return addHeader(Cells.UNSENT);
  }

  /**
   * Starts a cell for a value that its lake type cannot hold. The next two additions complete it:
   * what the lake stores in its place (often NULL), then its text.
   */
  public RowBuilder startRaw() {
    return addHeader(Cells.RAW);
  }

  public RowBuilder addBoolean(boolean value) {
    return addLong(value ? 1 : 0);
  }

  /** Adds an integer, a date, a timestamp, or the unscaled value of a decimal. */
  public RowBuilder addLong(long value) {
    return addNumber(value, (72 - Long.numberOfLeadingZeros(value ^ (value >> 63))) >> 3);
  }

  public RowBuilder addFloat(float value) {
    return addNumber(Float.floatToIntBits(value), Float.BYTES);
  }

  public RowBuilder addDouble(double value) {
    return addNumber(Double.doubleToLongBits(value), Double.BYTES);
  }

  public RowBuilder addUnscaled(BigInteger value) {
    byte[] bigEndian = value.toByteArray();
    reserve(1 + bigEndian.length);
    buffer[size++] = (byte) bigEndian.length;
    for (int i = bigEndian.length - 1; i >= 0; i--) {
      buffer[size++] = bigEndian[i];
    }
    return this;
  }

  public RowBuilder addString(String value) {
    return addBytes(value.getBytes(StandardCharsets.UTF_8));
  }

  /** Adds UTF-8 text, binary data, or a list given as the row of its elements. */
  public RowBuilder addBytes(byte[] bytes) {
    return addBytes(bytes, 0, bytes.length);
  }

  /** Like {@link #addBytes(byte[])}. The bytes must not change until the row is built. */
  public RowBuilder addBytes(byte[] bytes, int offset, int length) {
    reserve(5);
    if (length < Cells.LONG_VALUE) {
      buffer[size++] = (byte) length;
    } else {
      buffer[size] = (byte) Cells.LONG_VALUE;
      Cells.INTS.set(buffer, size + 1, length);
      size += 5;
    }
    return append(bytes, offset, length);
  }

  /** Adds a cell of another row as it is. */
  public RowBuilder addCell(byte[] row, int at) {
    return append(row, at, Cells.next(row, at) - at);
  }

  /** Returns the row and starts the next. */
  public byte[] build() {
    byte[] row = borrowed.isEmpty() ? Arrays.copyOf(buffer, size) : assemble();
    clear();
    return row;
  }

  /** Forgets the cells added since the last row. */
  public void clear() {
    size = 0;
    borrowed.clear();
  }

  private byte[] assemble() {
    int length = size;
    for (Borrowed value : borrowed) {
      length = Math.addExact(length, value.length());
    }
    byte[] row = new byte[length];
    int from = 0;
    int to = 0;
    for (Borrowed value : borrowed) {
      System.arraycopy(buffer, from, row, to, value.insertAt() - from);
      to += value.insertAt() - from;
      from = value.insertAt();
      System.arraycopy(value.bytes(), value.offset(), row, to, value.length());
      to += value.length();
    }
    System.arraycopy(buffer, from, row, to, size - from);
    return row;
  }

  private RowBuilder append(byte[] bytes, int offset, int length) {
    if (length >= BORROWED_BYTES) {
      borrowed.add(new Borrowed(size, bytes, offset, length));
    } else {
      reserve(length);
      System.arraycopy(bytes, offset, buffer, size, length);
      size += length;
    }
    return this;
  }

  private RowBuilder addNumber(long bits, int length) {
    reserve(1 + Long.BYTES);
    buffer[size] = (byte) length;
    Cells.LONGS.set(buffer, size + 1, bits);
    size += 1 + length;
    return this;
  }

  private RowBuilder addHeader(int header) {
    reserve(1);
    buffer[size++] = (byte) header;
    return this;
  }

  private void reserve(int bytes) {
    if (size + bytes > buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.max(size + bytes, buffer.length * 2));
    }
  }
}
