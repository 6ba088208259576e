package dev.laketail.pipeline.derive;

import dev.laketail.core.Cells;
import dev.laketail.core.Change;
import dev.laketail.core.RowBuilder;
import dev.laketail.pipeline.schema.Conversion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Moves values from a column's earlier slots to its present one. Each thread needs its own. */
final class Lift {
  private final List<Conversion> conversions;
  private final int[] offsets;
  private final RowBuilder builder = new RowBuilder();

  Lift(DeriveRules rules) {
    conversions = rules.conversions();
    offsets = new int[rules.slots().size()];
  }

  boolean changesRows() {
    return !conversions.isEmpty();
  }

  Change apply(Change change) {
    return changesRows()
        ? new Change(
            change.op(),
            change.stamp(),
            change.rowOrder(),
            apply(change.before()),
            apply(change.after()))
        : change;
  }

  private byte @Nullable [] apply(byte @Nullable [] row) {
    if (row == null) {
      return null;
    }
    for (int i = 1; i < offsets.length; i++) {
      offsets[i] = offsets[i - 1] < row.length ? Cells.next(row, offsets[i - 1]) : row.length;
    }
    if (conversions.stream().noneMatch(each -> holds(row, each.from()))) {
      return row;
    }
    for (int slot = 0; slot < offsets.length; slot++) {
      add(row, slot);
    }
    return builder.build();
  }

  private void add(byte[] row, int slot) {
    for (Conversion conversion : conversions) {
      int from = offsets[conversion.from()];
      if (conversion.from() == slot) {
        builder.addNull();
        return;
      } else if (conversion.to() == slot && holds(row, conversion.from())) {
        if (Cells.isUnsent(row, from)) {
          builder.addUnsent();
        } else {
          conversion.add(row, from, builder);
        }
        return;
      }
    }
    if (offsets[slot] < row.length) {
      builder.addCell(row, offsets[slot]);
    } else {
      builder.addNull();
    }
  }

  private boolean holds(byte[] row, int slot) {
    return offsets[slot] < row.length && !Cells.isNull(row, offsets[slot]);
  }
}
