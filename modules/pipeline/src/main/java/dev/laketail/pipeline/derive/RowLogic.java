package dev.laketail.pipeline.derive;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.pipeline.schema.Place;
import dev.laketail.pipeline.schema.Registry.Shown;
import dev.laketail.pipeline.store.Key;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keys, comparisons and filling for the rows of one table. A row that is shorter than another is
 * NULL in the rest. Each thread needs its own.
 */
final class RowLogic {
  private static final int ROW = 0;

  /** Where the identity is not the key, an entry of this kind leads from one to the other. */
  private static final int ALIAS = 1;

  /** A row that a new key does not tell from another, until a repair replaces both. */
  private static final int ORPHAN = 2;

  private final boolean[] key;
  private final boolean[] identity;
  private final boolean[] tracked;
  private final @Nullable Place[] droppedAt;
  private final boolean multiset;
  private final boolean hasDropped;
  private final RowBuilder builder = new RowBuilder();

  RowLogic(DeriveRules rules, Keying keying) {
    int count = rules.slots().size();
    multiset = keying.isMultiset();
    IntPredicate inUse = slot -> !keying.retired().contains(slot);
    key = flags(count, multiset ? inUse : keying.key()::contains);
    identity = flags(count, keying.identity().isEmpty() ? inUse : keying.identity()::contains);
    tracked = new boolean[count];
    droppedAt = new Place[count];
    for (Shown column : rules.shown()) {
      tracked[column.slot()] = rules.tracks(column.slot());
      droppedAt[column.slot()] = column.droppedAt();
    }
    hasDropped = Arrays.stream(droppedAt).anyMatch(Objects::nonNull);
  }

  static boolean isAlias(Key key) {
    return key.kind() == ALIAS;
  }

  static boolean isOrphan(Key key) {
    return key.kind() == ORPHAN;
  }

  static Key orphan(long number) {
    return Key.of(ORPHAN, new RowBuilder().addLong(number).build());
  }

  /** The key of a multiset's row is all of it. */
  Key keyOf(byte[] row) {
    return keyOfCells(keyCells(row));
  }

  static Key keyOfCells(byte[] keyCells) {
    return Key.of(ROW, keyCells);
  }

  Key aliasOf(byte[] row) {
    return Key.of(ALIAS, pick(row, identity, false));
  }

  byte[] keyCells(byte[] row) {
    return pick(row, key, multiset);
  }

  boolean lacksKey(byte[] row) {
    byte[] cells = keyCells(row);
    return IntStream.iterate(0, at -> at < cells.length, at -> Cells.next(cells, at))
        .anyMatch(at -> Cells.isNull(cells, at));
  }

  boolean sameIdentity(byte[] row, byte[] other) {
    return Arrays.equals(pick(row, identity, true), pick(other, identity, true));
  }

  /** A column that is dropped by then opens no version. */
  boolean sameTrackedCells(byte[] row, byte[] other, Transaction transaction) {
    for (int slot = 0, at = 0, otherAt = 0; at < row.length || otherAt < other.length; slot++) {
      if (tracked[slot] && !isDropped(slot, transaction) && !same(row, at, other, otherAt)) {
        return false;
      }
      at = next(row, at);
      otherAt = next(other, otherAt);
    }
    return true;
  }

  /** Leaves a version that stays open the values of columns that have been dropped since. */
  byte[] withDropped(byte[] row, byte[] earlier, Transaction transaction) {
    return hasDropped ? merge(row, earlier, (slot, unsent) -> isDropped(slot, transaction)) : row;
  }

  /** Takes the unsent cells of a row from an earlier one. */
  byte[] fill(byte[] row, byte @Nullable [] earlier) {
    return earlier == null || !Cells.hasUnsent(row)
        ? row
        : merge(row, earlier, (slot, unsent) -> unsent);
  }

  /** A large identity that did not change is sent only in the old row. */
  byte[] fillIdentity(byte[] after, byte @Nullable [] before) {
    return before == null || !Cells.hasUnsent(after)
        ? after
        : merge(after, before, (slot, unsent) -> unsent && identity[slot]);
  }

  private interface Choice {
    boolean takesEarlier(int slot, boolean unsent);
  }

  private byte[] merge(byte[] row, byte[] earlier, Choice choice) {
    for (int slot = 0, at = 0, earlierAt = 0; at < row.length; slot++) {
      if (!choice.takesEarlier(slot, Cells.isUnsent(row, at))) {
        builder.addCell(row, at);
      } else if (earlierAt < earlier.length) {
        builder.addCell(earlier, earlierAt);
      } else {
        builder.addNull();
      }
      at = Cells.next(row, at);
      earlierAt = next(earlier, earlierAt);
    }
    return builder.build();
  }

  /** With {@code trimmed}, NULLs at the end are left out, so that a new slot changes no key. */
  private byte[] pick(byte[] row, boolean[] chosen, boolean trimmed) {
    int nulls = 0;
    for (int slot = 0, at = 0; slot < chosen.length; slot++, at = next(row, at)) {
      if (chosen[slot] && (at == row.length || Cells.isNull(row, at))) {
        nulls++;
      } else if (chosen[slot]) {
        nulls = addNulls(nulls);
        builder.addCell(row, at);
      }
    }
    addNulls(trimmed ? 0 : nulls);
    return builder.build();
  }

  private int addNulls(int count) {
    for (int i = 0; i < count; i++) {
      builder.addNull();
    }
    return 0;
  }

  private boolean isDropped(int slot, Transaction transaction) {
    Place place = droppedAt[slot];
    return place != null && place.isAtOrBefore(transaction.stamp().order(), transaction.rowOrder());
  }

  private static boolean same(byte[] row, int at, byte[] other, int otherAt) {
    if (at == row.length || otherAt == other.length) {
      return at == row.length ? Cells.isNull(other, otherAt) : Cells.isNull(row, at);
    }
    return Cells.equal(row, at, other, otherAt);
  }

  private static int next(byte[] row, int at) {
    return at < row.length ? Cells.next(row, at) : at;
  }

  private static boolean[] flags(int count, IntPredicate chosen) {
    boolean[] flags = new boolean[count];
    IntStream.range(0, count).forEach(slot -> flags[slot] = chosen.test(slot));
    return flags;
  }
}
