package dev.laketail.pipeline.derive;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.pipeline.store.Key;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keys, comparisons and filling for the rows of one table. Each thread needs its own. */
final class RowLogic {
  private static final int ROW = 0;

  /** Where the identity is not the key, an entry of this kind leads from one to the other. */
  private static final int ALIAS = 1;

  private final boolean[] key;
  private final boolean[] identity;
  private final boolean[] ignored;
  private final boolean ignoresAny;
  private final RowBuilder builder = new RowBuilder();

  RowLogic(DeriveRules rules) {
    int count = rules.columns().size();
    key = flags(rules.key(), count, rules.key().isEmpty());
    identity = flags(rules.identity(), count, rules.identity().isEmpty());
    ignored = flags(rules.ignored(), count, false);
    ignoresAny = !rules.ignored().isEmpty();
  }

  static boolean isAlias(Key key) {
    return key.kind() == ALIAS;
  }

  /** The key of a multiset's row is all of it. */
  Key keyOf(byte[] row) {
    return keyOfCells(keyCells(row));
  }

  static Key keyOfCells(byte[] keyCells) {
    return Key.of(ROW, keyCells);
  }

  Key aliasOf(byte[] row) {
    return Key.of(ALIAS, pick(row, identity));
  }

  byte[] keyCells(byte[] row) {
    return pick(row, key);
  }

  boolean sameIdentity(byte[] row, byte[] other) {
    return Arrays.equals(pick(row, identity), pick(other, identity));
  }

  boolean sameTrackedCells(byte[] row, byte[] other) {
    if (!ignoresAny) {
      return Arrays.equals(row, other);
    }
    for (int column = 0, at = 0, otherAt = 0; at < row.length; column++) {
      if (!ignored[column] && !Cells.equal(row, at, other, otherAt)) {
        return false;
      }
      at = Cells.next(row, at);
      otherAt = Cells.next(other, otherAt);
    }
    return true;
  }

  /** Takes the unsent cells of a row from an earlier one. */
  byte[] fill(byte[] row, byte @Nullable [] earlier) {
    return earlier == null ? row : fill(row, earlier, null);
  }

  /** A large identity that did not change is sent only in the old row. */
  byte[] fillIdentity(byte[] after, byte @Nullable [] before) {
    return before == null ? after : fill(after, before, identity);
  }

  private byte[] fill(byte[] row, byte[] from, boolean @Nullable [] only) {
    if (!Cells.hasUnsent(row)) {
      return row;
    }
    for (int column = 0, at = 0, fromAt = 0; at < row.length; column++) {
      if (Cells.isUnsent(row, at) && (only == null || only[column])) {
        builder.addCell(from, fromAt);
      } else {
        builder.addCell(row, at);
      }
      at = Cells.next(row, at);
      fromAt = Cells.next(from, fromAt);
    }
    return builder.build();
  }

  private byte[] pick(byte[] row, boolean[] chosen) {
    int at = 0;
    for (boolean isChosen : chosen) {
      if (isChosen) {
        builder.addCell(row, at);
      }
      at = Cells.next(row, at);
    }
    return builder.build();
  }

  private static boolean[] flags(List<Integer> chosen, int count, boolean all) {
    boolean[] flags = new boolean[count];
    Arrays.fill(flags, all);
    chosen.forEach(column -> flags[column] = true);
    return flags;
  }
}
