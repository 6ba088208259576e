package dev.laketail.pipeline.derive;

import dev.laketail.core.Cells;
import dev.laketail.core.Stamp;
import dev.laketail.pipeline.bronze.Origin;
import dev.laketail.pipeline.derive.NetChange.Before;
import dev.laketail.pipeline.store.Entry;
import dev.laketail.pipeline.store.Key;
import dev.laketail.pipeline.store.KeyStore;
import dev.laketail.pipeline.support.Budget;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Applies net changes to a share of a table's keys: the rules of silver and of history. Changed
 * rows wait in a buffer, so a key that changes often is written once.
 */
final class Shard {
  private final KeyStore store;
  private final Output layers;
  private final Keying keying;
  private final Doubts doubts;
  private final DeadRows dead = new DeadRows();
  private final RowLogic rows;
  private final DeriveRules rules;
  private final long maxBytes;
  private Map<Key, RowState> changed = new LinkedHashMap<>();
  private List<Version> closed = new ArrayList<>();
  private final Set<Key> lateKeys = new HashSet<>();
  private long bytes;
  private long addedRows;
  private boolean sawUnknownCells;

  Shard(
      KeyStore store,
      Output layers,
      DeriveRules rules,
      Keying keying,
      Doubts doubts,
      long maxBytes) {
    this.keying = keying;
    this.doubts = doubts;
    this.store = store;
    this.layers = layers;
    this.rules = rules;
    this.rows = new RowLogic(rules, keying);
    this.maxBytes = maxBytes;
  }

  @Nullable RowState find(Key key) {
    RowState state = changed.get(key);
    if (state != null) {
      return state;
    }
    Entry entry = store.get(key);
    return entry == null ? null : RowState.of(entry);
  }

  /** Takes rows of the first snapshot that are written already. Of two reads, the later stays. */
  void load(List<RowState> reads) {
    store.forEachKey(reads, read -> read.key, this::load);
  }

  /** Takes a row that is written and counted already. */
  void adopt(RowState state) {
    store.put(state.toEntry());
  }

  void apply(List<NetChange> changes) {
    store.forEachKey(changes, NetChange::key, this::apply);
  }

  private void load(RowState read) {
    RowState other = find(read.key);
    if (other == null || !other.live) {
      addedRows += RowLogic.isAlias(read.key) ? 0 : 1;
    } else if (keying.declared()) {
      throw CannotDerive.duplicateKey(read.lastOrder);
    } else if (other.versionMicros > read.versionMicros) {
      withdraw(read);
      return;
    } else {
      withdraw(other);
    }
    store.put(read.toEntry());
  }

  private void apply(NetChange change) {
    RowState found = find(change.key());
    RowState state = found == null ? new RowState(change.key()) : found;
    Transaction transaction = change.transaction();
    byte[] row = change.row();
    if (row != null && change.inherits() && (state.live || state.isIncomplete())) {
      row = rows.fill(row, state.row);
    }
    if (!transaction.mending() && !isNext(change, row, state)) {
      return;
    }
    if (row != null
        && (transaction.mending() || RowLogic.isAlias(state.key) || !Cells.hasUnsent(row))) {
      upsert(state, row, transaction);
    } else if (row != null) {
      hide(state, row, transaction);
    } else if (state.live) {
      delete(state, transaction);
    } else if (state.isIncomplete()) {
      state.forgetRow();
      keep(state, transaction);
    }
  }

  void forget(Key key) {
    RowState state = find(key);
    if (state != null) {
      withdraw(state);
      addedRows -= state.live ? 1 : 0;
      store.put(new RowState(key).toEntry());
    }
  }

  /** Ends a truncate, once the rows that its transaction added afterwards are in. */
  void deleteUntouched(Transaction transaction) {
    forEachRow(
        state -> {
          if (state.lastOrder > transaction.stamp().order()) {
            throw LateChange.ofTable();
          }
          if (state.lastOrder < transaction.stamp().order() || RowLogic.isOrphan(state.key)) {
            delete(state, transaction);
          }
        });
  }

  /** Adds the key cells of rows that the log left incomplete, until the list is full. */
  void collectIncomplete(List<byte[]> keys, int limit, Predicate<byte[]> wanted) {
    if (sawUnknownCells) {
      forEachRow(
          state -> {
            if (keys.size() < limit
                && Cells.hasUnsent(state.row)
                && wanted.test(rows.keyCells(state.row))) {
              keys.add(rows.keyCells(state.row));
            }
          });
    }
  }

  void flush() {
    layers.writeClosed(closed);
    closed = new ArrayList<>();
    List<RowState> states = new ArrayList<>(changed.values());
    layers.writeChanged(states);
    store.forEachKey(states, state -> state.key, state -> store.put(state.toEntry()));
    changed = new LinkedHashMap<>(changed.size() * 2);
    bytes = 0;
  }

  long addedRows() {
    return addedRows;
  }

  /** The keys that got a change after a later one, and are wrong until derived again. */
  Set<Key> lateKeys() {
    return lateKeys;
  }

  DeadRows deadRows() {
    return dead;
  }

  /** False for a replay or a late change. Notes one that does not fit the key's state. */
  private boolean isNext(NetChange change, byte @Nullable [] row, RowState state) {
    long order = change.transaction().stamp().order();
    if (change.transaction().origin() == Origin.REPAIR && order >= state.lastOrder) {
      return true;
    }
    if (order == state.lastOrder && Arrays.equals(row, state.live ? state.row : null)) {
      return false;
    }
    if (order <= state.lastOrder || lateKeys.contains(state.key)) {
      lateKeys.add(state.key);
      if (!keying.findsRowsByKey() || lateKeys.size() > LateChange.MAX_KEYS) {
        throw LateChange.ofTable();
      }
      return false;
    }
    if (change.before() == Before.ABSENT && state.live) {
      doubts.duplicateKey(change.transaction());
    } else if (change.before() == Before.PRESENT && !state.live) {
      doubts.missingRow(change.transaction());
    }
    return true;
  }

  /** Keeps a row with unknown cells out of both tables, where it would show NULLs it never had. */
  private void hide(RowState state, byte[] row, Transaction transaction) {
    doubts.missingRow(transaction);
    if (state.live) {
      delete(state, transaction);
    }
    if (state.silverAt == RowState.UNWRITTEN) {
      flush(); // A soft delete still needs the last values.
    }
    state.row = row;
    keep(state, transaction);
  }

  private void upsert(RowState state, byte[] sent, Transaction transaction) {
    byte[] row = sent;
    if (!RowLogic.isAlias(state.key)) {
      addedRows += state.live ? 0 : 1;
      sawUnknownCells |= transaction.mending() && Cells.hasUnsent(row);
      dead.addSilver(state.silverAt);
      state.silverAt = RowState.UNWRITTEN;
      if (transaction.mending()
          || !state.live
          || !rows.sameTrackedCells(row, state.row, transaction)) {
        nextVersion(state, transaction);
        rewriteOpenVersion(state);
      } else {
        row = rows.withDropped(row, state.row, transaction);
        if (!Arrays.equals(row, state.row)) {
          rewriteOpenVersion(state);
        }
      }
    }
    state.row = row;
    state.live = true;
    keep(state, transaction);
  }

  private void delete(RowState state, Transaction transaction) {
    if (!RowLogic.isAlias(state.key)) {
      addedRows--;
      nextVersion(state, transaction);
      withdraw(state);
      boolean stays = rules.softDeletes() && !transaction.mending();
      state.silverAt = stays ? RowState.UNWRITTEN : RowState.NOWHERE;
      state.historyAt = RowState.NOWHERE;
      if (transaction.mending()) {
        state.versionMicros = Long.MIN_VALUE; // History never saw the key.
        state.forgetRow();
      }
    }
    state.live = false;
    keep(state, transaction);
  }

  /** Closes the open version, if any. A key's clock never goes back, whatever the source's does. */
  private void nextVersion(RowState state, Transaction transaction) {
    Stamp stamp = transaction.stamp();
    long micros = stamp.micros();
    if (!transaction.mending()) {
      micros = Math.max(micros, state.versionMicros);
      if (state.live && rules.history()) {
        closed.add(state.version(micros));
        bytes += state.row.length + Budget.ROW_OVERHEAD_BYTES;
      }
    }
    state.versionMicros = micros;
    state.versionOrder = stamp.order();
    state.versionOrigin = transaction.origin();
  }

  private void rewriteOpenVersion(RowState state) {
    dead.addHistory(state.historyAt);
    state.historyAt = rules.history() ? RowState.UNWRITTEN : RowState.NOWHERE;
  }

  void withdraw(RowState state) {
    dead.addSilver(state.silverAt);
    dead.addHistory(state.historyAt);
  }

  private void keep(RowState state, Transaction transaction) {
    Stamp stamp = transaction.stamp();
    state.lastRowOrder = transaction.rowOrder();
    state.lastOrder = stamp.order();
    state.lastMicros = stamp.micros();
    boolean isNew = changed.put(state.key, state) == null;
    bytes += state.row.length + (isNew ? 2 * Budget.ROW_OVERHEAD_BYTES : 0);
    if (bytes >= maxBytes) {
      flush();
    }
  }

  /** Visits each live row at least once. The visitor may delete it. */
  private void forEachRow(Consumer<RowState> visitor) {
    for (RowState state : changed.values().stream().filter(each -> each.live).toList()) {
      visitor.accept(state);
    }
    store.sweep(
        entry -> {
          RowState state = RowState.of(entry);
          if (!state.live || changed.containsKey(state.key)) {
            return false;
          }
          visitor.accept(state);
          return state.live;
        });
  }
}
