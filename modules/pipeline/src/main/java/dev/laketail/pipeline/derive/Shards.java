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
  private final Layers layers;
  private final Executor helpers;
  private final long maxQueuedBytes;
  private long queuedBytes;

  Shards(List<KeyStore> stores, Layers layers, DeriveRules rules, Budget budget, Executor helpers) {
    long bufferBytes = 2L * budget.bufferBytes() / stores.size();
    for (KeyStore store : stores) {
      lanes.add(new Lane(new Shard(store, layers, rules, bufferBytes), new ArrayList<>()));
    }
    this.rules = rules;
    this.layers = layers;
    this.helpers = helpers;
    this.maxQueuedBytes = budget.bufferBytes() / 16;
  }

  static boolean needsAliases(DeriveRules rules) {
    return !rules.key().isEmpty() && !rules.identity().isEmpty() && !rules.findsRowsByKey();
  }

  /**
   * Takes rows of the first snapshot, from any number of threads.
   *
   * @param encoded their columns as bronze has encoded them, if at hand
   */
  void load(List<Change> reads, @Nullable List<ColumnChunk> encoded, boolean exact) {
    RowLogic rows = new RowLogic(rules);
    List<RowState> states = new ArrayList<>(reads.size());
    for (Change read : reads) {
      byte[] row = Objects.requireNonNull(read.after());
      states.add(RowState.read(rows.keyOf(row), row, read.stamp()));
    }
    layers.writeSnapshot(states, encoded);
    if (rules.key().isEmpty() || needsAliases(rules)) {
      synchronized (this) {
        states.forEach(state -> loadIndirectly(state, rows));
      }
      return;
    }
    List<List<RowState>> byShard = new ArrayList<>();
    lanes.forEach(lane -> byShard.add(new ArrayList<>(states.size() / lanes.size() * 9 / 8)));
    states.forEach(state -> byShard.get(state.key.shard(lanes.size())).add(state));
    for (int i = 0; i < lanes.size(); i++) {
      Shard shard = lanes.get(i).shard();
      synchronized (shard) {
        shard.load(byShard.get(i), exact);
      }
    }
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

  List<byte[]> incompleteKeys(int limit) {
    List<byte[]> keys = new ArrayList<>();
    lanes.forEach(lane -> lane.drained().collectIncomplete(keys, limit));
    return keys;
  }

  /** Writes out all that is buffered, and returns the shards for their results. */
  List<Shard> flush() {
    onEach(Shard::flush);
    return lanes.stream().map(Lane::shard).toList();
  }

  private void loadIndirectly(RowState state, RowLogic rows) {
    if (rules.key().isEmpty()) {
      state.key = state.key.numbered(copiesOf(state.key));
    } else {
      RowState alias = new RowState(rows.aliasOf(state.row));
      alias.row = state.key.bytes();
      alias.live = true;
      laneOf(alias.key).shard().load(List.of(alias), true);
    }
    laneOf(state.key).shard().load(List.of(state), true);
  }

  private void onEach(Consumer<Shard> work) {
    Tasks.forEach(lanes, helpers, lane -> work.accept(lane.drained()));
    queuedBytes = 0;
  }

  private Lane laneOf(Key key) {
    return lanes.get(key.shard(lanes.size()));
  }
}
