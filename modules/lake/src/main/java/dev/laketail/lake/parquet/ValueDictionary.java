package dev.laketail.lake.parquet;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.laketail.core.Cells;
import java.util.Arrays;

/** The distinct values of a column that repeats itself. */
final class ValueDictionary {
  private static final int MAX_ENTRIES = 1 << 14;
  private static final int MAX_VALUE_BYTES = 1 << 12;

  /** A column whose first values hardly repeat is not worth hashing to its end. */
  private static final int SAMPLE_VALUES = 2048;

  private static final Hasher64 HASHER = Hashing.komihash5_0();

  /** Where each entry first occurs, as in {@link LeafValues}. */
  final int[] rowNumbers = new int[MAX_ENTRIES];

  final int[] cells = new int[MAX_ENTRIES];
  int count;

  /** The entry of each value. */
  int[] ids = new int[0];

  private final int[] slots = new int[MAX_ENTRIES * 2];
  private final long[] hashes = new long[MAX_ENTRIES];

  /**
   * Returns false, with nothing built, where plain values are as small.
   *
   * @param numbers whether the values are numbers of up to eight bytes
   */
  boolean build(byte[][] rows, LeafValues values, boolean numbers) {
    if (ids.length < values.count) {
      ids = new int[values.cells.length];
    }
    int limit = Math.min(MAX_ENTRIES, values.count / 2 + 1);
    int mask = Math.min(slots.length, Integer.highestOneBit(limit) * 4) - 1;
    Arrays.fill(slots, 0, mask + 1, -1);
    int shift = Long.numberOfLeadingZeros(mask);
    count = 0;
    byte[] lastRow = null;
    for (int i = 0; i < values.count; i++) {
      byte[] row = rows[values.rowNumbers[i]];
      int cell = values.cells[i];
      if (i == SAMPLE_VALUES && count > i - i / 16) {
        return false;
      }
      if (row == lastRow && cell == values.cells[i - 1]) {
        ids[i] = ids[i - 1];
        continue;
      }
      lastRow = row;
      int length = Cells.valueLength(row, cell);
      if (length > MAX_VALUE_BYTES) {
        return false;
      }
      // An odd factor keeps numbers apart, so their hashes alone can be compared.
      long hash =
          numbers
              ? Cells.longValue(row, cell) * 0x9e3779b97f4a7c15L
              : HASHER.hashBytesToLong(row, Cells.valueStart(row, cell), length);
      int slot = (int) (hash >>> shift);
      int id;
      while ((id = slots[slot]) >= 0
          && (hashes[id] != hash
              || !(numbers || Cells.equal(row, cell, rows[rowNumbers[id]], cells[id])))) {
        slot = (slot + 1) & mask;
      }
      if (id < 0) {
        if (count == limit) {
          return false;
        }
        id = count++;
        slots[slot] = id;
        hashes[id] = hash;
        rowNumbers[id] = values.rowNumbers[i];
        cells[id] = cell;
      }
      ids[i] = id;
    }
    return count > 0;
  }
}
