package dev.laketail.pipeline.derive;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Makes a row of some slots of bronze's. Each thread needs its own. */
public final class Picker {
  private final int[] slots;
  private final int[] offsets;
  private final boolean picksStart;
  private final RowBuilder builder = new RowBuilder();

  public Picker(List<Integer> slots) {
    this.slots = slots.stream().mapToInt(slot -> slot).toArray();
    this.offsets = new int[Arrays.stream(this.slots).max().orElse(0) + 1];
    this.picksStart = IntStream.range(0, this.slots.length).allMatch(i -> this.slots[i] == i);
  }

  /** Whether a reader that takes only as many cells as it needs can take bronze's row as it is. */
  boolean picksStart() {
    return picksStart;
  }

  public byte[] pick(byte[] row) {
    return pick(row, any -> false, false);
  }

  /**
   * Picks the cells.
   *
   * @param blank tells the picked columns that are to be NULL, by their place among them
   * @param stored whether to take only what the lake stores of a raw cell
   */
  byte[] pick(byte[] row, IntPredicate blank, boolean stored) {
    for (int i = 1; i < offsets.length; i++) {
      offsets[i] = offsets[i - 1] < row.length ? Cells.next(row, offsets[i - 1]) : row.length;
    }
    for (int i = 0; i < slots.length; i++) {
      int at = offsets[slots[i]];
      if (at == row.length || blank.test(i)) {
        builder.addNull();
      } else {
        builder.addCell(row, stored ? Cells.stored(row, at) : at);
      }
    }
    return builder.build();
  }
}
