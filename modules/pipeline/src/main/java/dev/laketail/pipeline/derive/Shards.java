package dev.laketail.pipeline.derive;

import dev.laketail.core.Change;
import dev.laketail.lake.parquet.ColumnChunk;
import dev.laketail.pipeline.store.Key;
import dev.laketail.pipeline.store.KeyStore;
import dev.laketail.pipeline.support.Budget;
import dev.laketail.pipeline.support.Tasks;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Spreads a table's keys over shards, and lets those work side by side. */
final class Shards {
  private record Lane(Shard shard, List<NetChange> queue) {
    Shard drained() {
      shard.apply(queue);
      queue.clear();
      return shard;
    }
  }

  private final List<Lane> lanes = new ArrayList<>();
  private final DeriveRules rules;
  private final Keying keying;
  private final Doubts doubts;
  private final RowLogic rows;
  private final Output layers;
  private final Executor helpers;
  private final long maxQueuedBytes;
  private long queuedBytes;
  private long orphans;

  Shards(
      List<KeyStore> stores,
      Output layers,
      DeriveRules rules,
      Keying keying,
      Doubts doubts,
      Workshop workshop) {
    Budget budget = workshop.budget();
    this.rules = rules;
    this.keying = keying;
    this.doubts = doubts.under(rules, keying);
    this.rows = new RowLogic(rules, keying);
    this.layers = layers;
    this.helpers = workshop.helpers();
    this.maxQueuedBytes = budget.bufferBytes() / 16;
    long bufferBytes = 2L * budget.bufferBytes() / stores.size();
    for (KeyStore store : stores) {
      lanes.add(
          new Lane(
              new Shard(store, layers, rules, keying, this.doubts, bufferBytes),
              new ArrayList<>()));
    }
  }

  Keying keying() {
    return keying;
  }

  Doubts doubts() {
    return doubts;
  }

  RowLogic newRowLogic() {
    return new RowLogic(rules, keying);
  }

  /**
   * Takes rows of the first snapshot, from any number of threads.
   *
   * @param encoded their columns as bronze has encoded them, if at hand
   */
  void load(List<Change> reads, @Nullable List<ColumnChunk> encoded) {
    RowLogic own = newRowLogic();
    List<RowState> states = new ArrayList<>(reads.size());
    for (Change read : reads) {
      byte[] row = Objects.requireNonNull(read.after());
      states.add(RowState.read(own.keyOf(row), row, read.stamp()));
    }
    layers.writeSnapshot(states, encoded);
    if (keying.isMultiset() || keying.needsAliases()) {
      synchronized (this) {
        states.forEach(state -> laneOf(fileIndirectly(state)).shard().load(List.of(state)));
      }
      return;
    }
    List<List<RowState>> byShard = new ArrayList<>();
    lanes.forEach(lane -> byShard.add(new ArrayList<>(states.size() / lanes.size() * 9 / 8)));
    states.forEach(state -> byShard.get(state.key.shard(lanes.size())).add(state));
    for (int i = 0; i < lanes.size(); i++) {
      Shard shard = lanes.get(i).shard();
      synchronized (shard) {
        shard.load(byShard.get(i));
      }
    }
  }

  /** Takes a row that was filed under an earlier key. */
  void adopt(RowState state) {
    if (state.row.length > 0) {
      state.key = rows.keyOf(state.row);
    }
    Shard shard = laneOf(state.key).shard();
    RowState other = keying.isMultiset() ? null : shard.find(state.key);
    if (other != null && other.live && state.live) {
      state.key = RowLogic.orphan(orphans++);
    } else {
      // A softly deleted row gives way, unless the key that it shares is just not filled in yet.
      if (other != null && !rows.lacksKey(state.row)) {
        shard.withdraw(other.live ? state : other);
      }
      if (other != null && other.live) {
        return;
      }
      if (state.live) {
        fileIndirectly(state);
      }
    }
    laneOf(state.key).shard().adopt(state);
  }

  void submit(NetChange change) {
    laneOf(change.key()).queue().add(change);
    byte[] row = change.row();
    queuedBytes += Budget.ROW_OVERHEAD_BYTES + (row == null ? 0 : row.length);
    if (queuedBytes >= maxQueuedBytes) {
      onEach(shard -> {});
    }
  }

  /** Returns a key's row as of the last transaction that has ended. */
  byte @Nullable [] currentRow(Key key) {
    RowState state = laneOf(key).drained().find(key);
    return state != null && state.live ? state.row : null;
  }

  /** Counts the copies of a multiset's row, which are numbered without holes. */
  int copiesOf(Key row) {
    int atLeast = 0;
    int atMost = 0;
    while (currentRow(row.numbered(atMost)) != null) {
      atLeast = atMost + 1;
      atMost = atLeast * 2 - 1;
    }
    while (atLeast < atMost) {
      int middle = (atLeast + atMost) >>> 1;
      if (currentRow(row.numbered(middle)) != null) {
        atLeast = middle + 1;
      } else {
        atMost = middle;
      }
    }
    return atLeast;
  }

  void forget(Key key) {
    laneOf(key).shard().forget(key);
  }

  void deleteUntouched(Transaction truncate) {
    onEach(shard -> shard.deleteUntouched(truncate));
  }

  List<byte[]> incompleteKeys(int limit, Predicate<byte[]> wanted) {
    List<byte[]> keys = new ArrayList<>();
    lanes.forEach(lane -> lane.drained().collectIncomplete(keys, limit, wanted));
    return keys;
  }

  /** Writes out all that is buffered, and returns the shards for their results. */
  List<Shard> flush() {
    onEach(Shard::flush);
    return lanes.stream().map(Lane::shard).toList();
  }

  /** Numbers a multiset's row, or files another's alias, and returns its key. */
  private Key fileIndirectly(RowState state) {
    if (keying.isMultiset()) {
      state.key = state.key.numbered(copiesOf(state.key));
    } else if (keying.needsAliases()) {
      RowState alias = new RowState(rows.aliasOf(state.row));
      alias.row = state.key.bytes();
      alias.live = true;
      laneOf(alias.key).shard().adopt(alias);
    }
    return state.key;
  }

  private void onEach(Consumer<Shard> work) {
    Tasks.forEach(lanes, helpers, lane -> work.accept(lane.drained()));
    queuedBytes = 0;
  }

  private Lane laneOf(Key key) {
    return lanes.get(key.shard(lanes.size()));
  }
}
