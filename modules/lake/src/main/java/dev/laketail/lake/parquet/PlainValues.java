package dev.laketail.lake.parquet;

import dev.laketail.core.Cells;
import java.util.Arrays;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.internal.column.columnindex.BinaryTruncator;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;

/** Some cells that hold values, written in Parquet's plain encoding while their range is noted. */
record PlainValues(byte[][] rows, int[] rowNumbers, int[] cells, int count) {
  private static final int BOUND_BYTES =
      256; // Holds a file path whole, by which readers match deletes.

  void write(PrimitiveType type, PageBuffer out, Statistics<?> range) {
    if (count == 0) {
      return;
    }
    switch (type.getPrimitiveTypeName()) {
      case INT32 -> writeIntegers(Integer.BYTES, out, range);
      case INT64 -> writeIntegers(Long.BYTES, out, range);
      case FLOAT -> writeFloats(Float.BYTES, out, range);
      case DOUBLE -> writeFloats(Double.BYTES, out, range);
      case BOOLEAN -> writeBooleans(out, range);
      case BINARY -> writeBytes(type, out, range);
      case FIXED_LEN_BYTE_ARRAY -> writeWideDecimals(type.getTypeLength(), out, range);
      case INT96 -> throw new IllegalArgumentException("not a lake type: " + type);
    }
  }

  private long number(int i) {
    return Cells.longValue(rows[rowNumbers[i]], cells[i]);
  }

  private void writeIntegers(int width, PageBuffer out, Statistics<?> range) {
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      long value = number(i);
      min = Math.min(min, value);
      max = Math.max(max, value);
      out.writeNumber(value, width);
    }
    if (width == Integer.BYTES) {
      range.updateStats(Math.toIntExact(min));
      range.updateStats(Math.toIntExact(max));
    } else {
      range.updateStats(min);
      range.updateStats(max);
    }
  }

  private void writeFloats(int width, PageBuffer out, Statistics<?> range) {
    for (int i = 0; i < count; i++) {
      long bits = number(i);
      out.writeNumber(bits, width);
      if (width == Float.BYTES) {
        range.updateStats(Float.intBitsToFloat((int) bits));
      } else {
        range.updateStats(Double.longBitsToDouble(bits));
      }
    }
  }

  private void writeBooleans(PageBuffer out, Statistics<?> range) {
    for (int first = 0; first < count; first += Byte.SIZE) {
      long bits = 0;
      for (int i = first; i < Math.min(count, first + Byte.SIZE); i++) {
        bits |= number(i) << (i - first);
        range.updateStats(number(i) != 0);
      }
      out.writeNumber(bits, 1);
    }
  }

  private void writeWideDecimals(int width, PageBuffer out, Statistics<?> range) {
    byte[] bigEndian = new byte[width];
    for (int i = 0; i < count; i++) {
      byte[] row = rows[rowNumbers[i]];
      int length = Cells.valueLength(row, cells[i]);
      int start = Cells.valueStart(row, cells[i]);
      Arrays.fill(bigEndian, (byte) (row[start + length - 1] >> 7));
      for (int b = 0; b < length; b++) {
        bigEndian[width - 1 - b] = row[start + b];
      }
      out.write(bigEndian, 0, width);
      range.updateStats(Binary.fromReusedByteArray(bigEndian));
    }
  }

  private void writeBytes(PrimitiveType type, PageBuffer out, Statistics<?> range) {
    int min = 0;
    int max = 0;
    for (int i = 0; i < count; i++) {
      byte[] row = rows[rowNumbers[i]];
      int length = Cells.valueLength(row, cells[i]);
      int start = Cells.valueStart(row, cells[i]);
      out.writeNumber(length, Integer.BYTES);
      out.write(row, start, length);
      if (compare(row, start, length, min) < 0) {
        min = i;
      } else if (compare(row, start, length, max) > 0) {
        max = i;
      }
    }
    BinaryTruncator truncator = BinaryTruncator.getTruncator(type);
    range.updateStats(truncator.truncateMin(prefix(min, 2 * BOUND_BYTES), BOUND_BYTES));
    Binary upper = truncator.truncateMax(prefix(max, 2 * BOUND_BYTES), BOUND_BYTES);
    // A prefix of nothing but the highest bytes cannot be rounded up.
    range.updateStats(upper.length() <= BOUND_BYTES ? upper : prefix(max, Integer.MAX_VALUE));
  }

  private int compare(byte[] row, int start, int length, int other) {
    byte[] otherRow = rows[rowNumbers[other]];
    int otherStart = Cells.valueStart(otherRow, cells[other]);
    int otherEnd = otherStart + Cells.valueLength(otherRow, cells[other]);
    return Arrays.compareUnsigned(row, start, start + length, otherRow, otherStart, otherEnd);
  }

  /** Copies the start of a value, and the rest of a character that the cut would split. */
  private Binary prefix(int i, int bytes) {
    byte[] row = rows[rowNumbers[i]];
    int start = Cells.valueStart(row, cells[i]);
    int length = Cells.valueLength(row, cells[i]);
    int cut = Math.min(length, bytes);
    while (cut < length && cut - bytes < 3 && (row[start + cut] & 0xc0) == 0x80) {
      cut++;
    }
    return Binary.fromConstantByteArray(Arrays.copyOfRange(row, start, start + cut));
  }
}
