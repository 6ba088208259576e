package dev.laketail.pipeline.derive;

import dev.laketail.core.Cells;
import dev.laketail.core.Stamp;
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
import org.jspecify.annotations.Nullable;

/**
 * Applies net changes to a share of a table's keys: the rules of silver and of history. Changed
 * rows wait in a buffer, so a key that changes often is written once.
 */
final class Shard {
  private final KeyStore store;
  private final Layers layers;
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

  Shard(KeyStore store, Layers layers, DeriveRules rules, long maxBytes) {
    this.store = store;
    this.layers = layers;
    this.rules = rules;
    this.rows = new RowLogic(rules);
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
  void load(List<RowState> reads, boolean exact) {
    store.forEachKey(reads, read -> read.key, read -> load(read, exact));
  }

  void apply(List<NetChange> changes) {
    store.forEachKey(changes, NetChange::key, this::apply);
  }

  private void load(RowState read, boolean exact) {
    RowState other = find(read.key);
    if (other == null || !other.live) {
      addedRows += RowLogic.isAlias(read.key) ? 0 : 1;
    } else if (exact) {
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
    if (row != null && change.inherits() && state.live) {
      row = rows.fill(row, state.row);
    }
    if (!transaction.mending() && !isNext(change, row, state)) {
      return;
    }
    if (row != null) {
      upsert(state, row, transaction);
    } else if (state.live) {
      delete(state, transaction);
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
          if (state.lastOrder < transaction.stamp().order()) {
            delete(state, transaction);
          }
        });
  }

  /** Adds the key cells of rows that the log left incomplete, until the list is full. */
  void collectIncomplete(List<byte[]> keys, int limit) {
    if (sawUnknownCells) {
      forEachRow(
          state -> {
            if (keys.size() < limit && Cells.hasUnsent(state.row)) {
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

  /** False for a replay or a late change. Refuses one that does not fit the key's state. */
  private boolean isNext(NetChange change, byte @Nullable [] row, RowState state) {
    long order = change.transaction().stamp().order();
    if (order == state.lastOrder && Arrays.equals(row, state.live ? state.row : null)) {
      return false;
    }
    if (order <= state.lastOrder || lateKeys.contains(state.key)) {
      lateKeys.add(state.key);
      if (!rules.findsRowsByKey() || lateKeys.size() > LateChange.MAX_KEYS) {
        throw LateChange.ofTable();
      }
      return false;
    }
    if (change.before() == Before.ABSENT && state.live) {
      throw CannotDerive.duplicateKey(order);
    }
    if ((change.before() == Before.PRESENT && !state.live)
        || (row != null && !RowLogic.isAlias(state.key) && Cells.hasUnsent(row))) {
      throw CannotDerive.missingRow(order);
    }
    return true;
  }

  private void upsert(RowState state, byte[] row, Transaction transaction) {
    if (!RowLogic.isAlias(state.key)) {
      addedRows += state.live ? 0 : 1;
      sawUnknownCells |= transaction.mending() && Cells.hasUnsent(row);
      dead.addSilver(state.silverAt);
      state.silverAt = RowState.UNWRITTEN;
      if (transaction.mending() || !state.live || !rows.sameTrackedCells(row, state.row)) {
        nextVersion(state, transaction);
        rewriteOpenVersion(state);
      } else if (!Arrays.equals(row, state.row)) {
        rewriteOpenVersion(state);
      }
    }
    state.row = row;
    state.live = true;
    keep(state, transaction.stamp());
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
      }
    }
    state.live = false;
    keep(state, transaction.stamp());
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
    state.versionWasRead = transaction.wasRead();
  }

  private void rewriteOpenVersion(RowState state) {
    dead.addHistory(state.historyAt);
    state.historyAt = rules.history() ? RowState.UNWRITTEN : RowState.NOWHERE;
  }

  private void withdraw(RowState state) {
    dead.addSilver(state.silverAt);
    dead.addHistory(state.historyAt);
  }

  private void keep(RowState state, Stamp stamp) {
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
