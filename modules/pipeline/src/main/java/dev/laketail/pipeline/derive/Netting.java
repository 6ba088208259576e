package dev.laketail.pipeline.derive;

import dev.laketail.core.Cells;
import dev.laketail.core.Change;
import dev.laketail.core.Op;
import dev.laketail.pipeline.bronze.Origin;
import dev.laketail.pipeline.derive.NetChange.Before;
import dev.laketail.pipeline.store.Key;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The first pass: turns each transaction into at most one change per key. It follows rows through
 * key changes and swaps, so that afterwards every key stands alone.
 */
final class Netting {
  private final RowLogic rows;
  private final Shards shards;
  private final TouchedKeys touched;
  private final Doubts doubts;
  private final boolean multiset;
  private final boolean byKey;
  private final boolean byAlias;
  private @Nullable Transaction open;
  private boolean truncated;

  Netting(Shards shards, Workshop workshop) {
    this.rows = shards.newRowLogic();
    this.shards = shards;
    this.doubts = shards.doubts();
    this.touched = new TouchedKeys(workshop.budget(), workshop.spillFolder());
    this.multiset = shards.keying().isMultiset();
    this.byKey = shards.keying().findsRowsByKey();
    this.byAlias = shards.keying().needsAliases();
  }

  void add(Change change, boolean mending) {
    if (open == null || !open.includes(change) || open.mending() != mending) {
      endTransaction();
      open = new Transaction(change.stamp(), change.rowOrder(), Origin.of(change), mending);
    }
    touched.makeRoom();
    byte[] before = change.before();
    byte[] after = change.after();
    if (change.op() == Op.TRUNCATE) {
      touched.clear();
      truncated = true;
    } else if (multiset) {
      count(change, open);
    } else if (open.origin() == Origin.REPAIR) {
      replace(before, after);
    } else if (after == null) {
      byte[] old = Objects.requireNonNull(before);
      Touched source = find(old);
      if (source != null) {
        remove(source, old);
      }
    } else if (change.op() == Op.UPDATE) {
      update(before, after, open);
    } else {
      Touched target = touched.get(rows.keyOf(after));
      target.row = change.op() == Op.READ ? null : target.row; // A row may be read more than once.
      put(target, after, false);
    }
  }

  void endTransaction() {
    Transaction transaction = open;
    if (transaction == null) {
      return;
    }
    touched.drain(
        key -> {
          if (multiset) {
            submitCopies(key, transaction);
          } else {
            submit(key, transaction);
          }
        });
    if (truncated) {
      shards.deleteUntouched(transaction);
    }
    truncated = false;
    open = null;
  }

  void discard() {
    touched.clear();
  }

  private void update(byte @Nullable [] before, byte[] sent, Transaction transaction) {
    byte[] row = byKey || byAlias ? rows.fillIdentity(sent, before) : sent;
    byte[] old = before == null ? row : before;
    if (before == null && !byKey && !byAlias) {
      doubts.missingRow(transaction);
    }
    Touched source = find(old);
    if (source == null) {
      put(touched.get(rows.keyOf(row)), row, false);
      return;
    }
    boolean inherits = source.inherits;
    byte[] previous = remove(source, old);
    inherits |= previous == null;
    row = rows.fill(row, previous);
    if (byKey && (before == null || rows.keyOf(row).equals(source.key))) {
      put(source, row, inherits);
      return;
    }
    // While mending, the old key may hold a later row, so what is unsent stays unknown.
    if (inherits && !transaction.mending() && Cells.hasUnsent(row)) {
      row = rows.fill(row, shards.currentRow(source.key));
    }
    put(touched.get(rows.keyOf(row)), row, false);
  }

  /** A repair has each key once, and names it by the whole row that the lake has. */
  private void replace(byte @Nullable [] before, byte @Nullable [] after) {
    if (before != null) {
      touched.get(rows.keyOf(before)).removedOld = true;
      if (byAlias) {
        touched.get(rows.aliasOf(before)).removedOld = true;
      }
    }
    if (after != null) {
      put(touched.get(rows.keyOf(after)), after, false);
    }
  }

  /** Returns the key that an old image names, if any. */
  private @Nullable Touched find(byte[] old) {
    if (!byAlias) {
      return touched.get(rows.keyOf(old));
    }
    Touched alias = touched.get(rows.aliasOf(old));
    byte[] key = alias.remove(any -> true);
    if (key == null) {
      alias.removedOld = true;
      key = shards.currentRow(alias.key);
    }
    if (key == null) {
      doubts.missingRow(Objects.requireNonNull(open));
      return null;
    }
    return touched.get(new Key(key));
  }

  /** Returns the removed row if this transaction put it there, or else null. */
  private byte @Nullable [] remove(Touched source, byte[] old) {
    byte[] removed = source.remove(image -> byKey || rows.sameIdentity(image, old));
    if (removed == null) {
      if (source.removedOld || truncated) {
        doubts.missingRow(Objects.requireNonNull(open));
      }
      source.removedOld = true;
    }
    return removed;
  }

  private void put(Touched target, byte[] row, boolean inherits) {
    target.add(row);
    target.inherits = inherits;
    touched.count(row);
    if (byAlias) {
      touched.get(rows.aliasOf(row)).add(target.key.bytes());
    }
  }

  private void count(Change change, Transaction transaction) {
    byte[] after = change.after() == null ? null : rows.fill(change.after(), change.before());
    if ((change.op() == Op.UPDATE && change.before() == null)
        || (after != null && Cells.hasUnsent(after))) {
      doubts.missingRow(transaction);
    } else {
      count(change.before(), -1);
      count(after, 1);
    }
  }

  private void count(byte @Nullable [] row, int copies) {
    if (row != null) {
      Touched target = touched.get(rows.keyOf(row));
      target.row = row;
      target.copies += copies;
      touched.count(row);
    }
  }

  private void submit(Touched key, Transaction transaction) {
    if (!key.others.isEmpty()) {
      doubts.duplicateKey(transaction);
    }
    if (key.row != null || key.removedOld) {
      Before before = key.removedOld ? Before.PRESENT : Before.ABSENT;
      shards.submit(
          new NetChange(
              key.key,
              key.row,
              truncated || transaction.mending() ? Before.UNKNOWN : before,
              key.inherits,
              transaction));
    }
  }

  /** Equal rows of a multiset are numbered from zero, and the last to come is the first to go. */
  private void submitCopies(Touched row, Transaction transaction) {
    int had = truncated || row.copies == 0 ? 0 : shards.copiesOf(row.key);
    if (had + row.copies < 0) {
      doubts.missingRow(transaction);
    }
    for (int copy = Math.max(0, Math.min(had, had + row.copies));
        copy < Math.max(had, had + row.copies);
        copy++) {
      byte[] kept = row.copies > 0 ? row.row : null;
      shards.submit(
          new NetChange(row.key.numbered(copy), kept, Before.UNKNOWN, false, transaction));
    }
  }
}
