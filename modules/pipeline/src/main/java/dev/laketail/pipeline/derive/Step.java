package dev.laketail.pipeline.derive;

import dev.laketail.core.Change;
import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.lake.parquet.ColumnChunk;
import dev.laketail.pipeline.bronze.ChangeSorter;
import dev.laketail.pipeline.schema.Place;
import dev.laketail.pipeline.store.Entry;
import dev.laketail.pipeline.store.Key;
import dev.laketail.pipeline.store.KeyStore;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes a stretch of bronze and gives the files of one commit to silver and one to history. Live
 * work, recovery and rebuilds all run through here.
 */
final class Step {
  private final DeriveRules rules;
  private final Workshop workshop;
  private final TableCache cache;
  private final DeriveProgress from;
  private final Layers layers;
  private final Lift lift;
  private final Doubts doubts = new Doubts();
  private final DeadRows dead = new DeadRows();
  private final Set<Key> lateKeys = new HashSet<>();

  /** The keys that are still to come. A step that is not the first starts with the last. */
  private final Deque<Keying> keyings;

  private Keying keying;
  private Shards shards;
  private Netting netting;
  private boolean mayMend;
  private long rows;
  private long order;
  private long micros;
  private long truncateOrder;

  /**
   * What a step has made.
   *
   * @param doubtOrder that of the last change which did not fit the rows before it, or zero
   */
  record Result(Layers.Files files, DeriveProgress progress, long doubtOrder) {}

  Step(
      DeriveRules rules,
      List<Keying> keyings,
      Workshop workshop,
      TableCache cache,
      DeriveProgress from,
      Layers layers) {
    this.rules = rules;
    this.workshop = workshop;
    this.cache = cache;
    this.from = from;
    this.layers = layers;
    this.lift = new Lift(rules);
    this.keyings = new ArrayDeque<>(keyings);
    this.mayMend = from.step().isEmpty();
    this.rows = from.rows();
    this.order = from.order();
    this.micros = from.micros();
    this.truncateOrder = from.truncateOrder();
    takeNextKeying();
  }

  /** Takes rows of the first snapshot, from any thread, before any change. */
  void load(List<Change> reads, @Nullable List<ColumnChunk> encoded) {
    shards.load(
        lift.changesRows() ? reads.stream().map(new Lift(rules)::apply).toList() : reads, encoded);
  }

  /** Takes the changes of whole transactions; those up to {@code beginOrder} mend the snapshot. */
  void apply(Change change, long beginOrder) {
    long changeOrder = change.stamp().order();
    // A repair comes after all else of its order.
    boolean repairs = Place.isInterjected(change.rowOrder());
    long earlier = repairs ? changeOrder + 1 : changeOrder;
    // Only a key that the change itself names can tell that it is late.
    boolean behindTable =
        earlier <= from.truncateOrder()
            || changeOrder < truncateOrder
            || (earlier <= from.order() && !keying.findsRowsByKey());
    if (behindTable || (earlier <= beginOrder && !mayMend)) {
      throw LateChange.ofTable();
    }
    while (!keyings.isEmpty()
        && keyings.element().from().isAtOrBefore(changeOrder, change.rowOrder())) {
      rekey();
    }
    netting.add(lift.apply(change), earlier <= beginOrder);
    if (change.op() != Op.READ && changeOrder >= order) {
      order = changeOrder;
      micros = repairs ? micros : change.stamp().micros();
    }
    if (change.op() == Op.TRUNCATE) {
      truncateOrder = changeOrder;
    }
  }

  /** Takes keys out of both tables as if they had never been, before any change. */
  void forget(Set<Key> keys, @Nullable LayerScan history) {
    mayMend = true;
    keys.forEach(shards::forget);
    if (history != null) {
      history.forEach(
          rules.keyNames(),
          List.of("_is_current"),
          (keyCells, unused, locator) -> {
            if (keys.contains(RowLogic.keyOfCells(keyCells))) {
              dead.addHistory(locator);
            }
          });
    }
  }

  /** Returns the key cells of rows that the snapshot missed and the log left incomplete. */
  List<byte[]> incompleteKeys(int limit) {
    netting.endTransaction();
    return shards.incompleteKeys(limit, any -> true);
  }

  /** Gives back memory and open files while the step waits. */
  void rest() {
    shards.flush();
    layers.closeFiles();
  }

  Result finish(long batch, long limit) {
    while (!keyings.isEmpty()) {
      rekey();
    }
    collect();
    if (!lateKeys.isEmpty()) {
      throw LateChange.ofKeys(lateKeys);
    }
    return new Result(
        layers.finish(dead),
        new DeriveProgress(
                from.step(), rules.fingerprint(), batch, order, micros, truncateOrder, limit, rows)
            .asNewStep(),
        doubts.lastOrder());
  }

  /** Deletes the files of a step that was not finished. */
  void discard() {
    netting.discard();
    layers.discard();
  }

  private void collect() {
    netting.endTransaction();
    for (Shard shard : shards.flush()) {
      dead.addAll(shard.deadRows());
      rows += shard.addedRows();
      lateKeys.addAll(shard.lateKeys());
    }
  }

  /** Files every row under the next key, in an order that does not depend on the batching. */
  private void rekey() {
    collect();
    // A key that stays keeps its deleted rows too, for their clocks.
    boolean sameKey = !keying.isMultiset() && keying.key().equals(keyings.element().key());
    try (ChangeSorter sorter = new ChangeSorter(workshop.budget(), workshop.spillFolder())) {
      for (KeyStore store : cache.shards()) {
        store.forEach(
            entry -> {
              RowState state = RowState.of(entry);
              if ((state.isShown() || sameKey) && !RowLogic.isAlias(state.key)) {
                Stamp since = new Stamp(state.versionOrder, 0, "");
                sorter.accept(
                    state.isShown()
                        ? new Change(Op.READ, since, state.key.hash(), entry.head(), entry.row())
                        : new Change(
                            Op.DELETE, since, state.key.hash(), entry.head(), state.key.bytes()));
              }
            });
      }
      cache.renewShards(workshop.shardCount(keyings.element(), rows), rows);
      takeNextKeying();
      Key none = RowLogic.orphan(0);
      sorter.drain(
          row -> {
            byte[] head = Objects.requireNonNull(row.before());
            byte[] cells = Objects.requireNonNull(row.after());
            shards.adopt(
                RowState.of(
                    row.op() == Op.READ
                        ? new Entry(none, head, cells)
                        : new Entry(new Key(cells), head, new byte[0])));
          });
    }
  }

  private void takeNextKeying() {
    keying = keyings.remove();
    shards = new Shards(cache.shards(), layers, rules, keying, doubts, workshop);
    netting = new Netting(shards, workshop);
  }
}
