package dev.laketail.pipeline.derive;

import dev.laketail.core.Change;
import dev.laketail.core.Op;
import dev.laketail.lake.TableFiles;
import dev.laketail.lake.parquet.ColumnChunk;
import dev.laketail.pipeline.store.Key;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes a stretch of bronze and gives the files of one commit to silver and one to history. Live
 * work, recovery and rebuilds all run through here.
 */
final class Step {
  private final DeriveRules rules;
  private final DeriveProgress from;
  private final Layers layers;
  private final Shards shards;
  private final Netting netting;
  private final DeadRows dead = new DeadRows();
  private boolean mayMend;
  private long order;
  private long micros;
  private long truncateOrder;

  record Result(Layers.Files files, DeriveProgress progress) {}

  Step(
      DeriveRules rules,
      Workshop workshop,
      TableCache cache,
      DeriveProgress from,
      TableFiles silver,
      @Nullable TableFiles history) {
    this.rules = rules;
    this.from = from;
    this.layers = new Layers(rules, silver, history, cache.fileNumbers(), workshop);
    this.shards = new Shards(cache.shards(), layers, rules, workshop.budget(), workshop.helpers());
    this.netting =
        new Netting(rules, shards, new TouchedKeys(workshop.budget(), workshop.spillFolder()));
    this.mayMend = from.step().isEmpty();
    this.order = from.order();
    this.micros = from.micros();
    this.truncateOrder = from.truncateOrder();
  }

  /** Takes rows of the first snapshot, from any thread, before any change. */
  void load(List<Change> reads, @Nullable List<ColumnChunk> encoded, boolean exact) {
    shards.load(reads, encoded, exact);
  }

  /** Takes the changes of whole transactions; those up to {@code beginOrder} mend the snapshot. */
  void apply(Change change, long beginOrder) {
    long changeOrder = change.stamp().order();
    // Only a key that the change itself names can tell that it is late.
    boolean behindTable =
        changeOrder <= from.truncateOrder()
            || changeOrder < truncateOrder
            || (changeOrder <= from.order() && !rules.findsRowsByKey());
    if (behindTable || (changeOrder <= beginOrder && !mayMend)) {
      throw LateChange.ofTable();
    }
    netting.add(change, changeOrder <= beginOrder);
    if (change.op() != Op.READ && changeOrder >= order) {
      order = changeOrder;
      micros = change.stamp().micros();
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
    return shards.incompleteKeys(limit);
  }

  /** Gives back memory and open files while the step waits. */
  void rest() {
    shards.flush();
    layers.closeFiles();
  }

  Result finish(long batch, long limit) {
    netting.endTransaction();
    Set<Key> lateKeys = new HashSet<>();
    long rows = from.rows();
    for (Shard shard : shards.flush()) {
      dead.addAll(shard.deadRows());
      rows += shard.addedRows();
      lateKeys.addAll(shard.lateKeys());
    }
    if (!lateKeys.isEmpty()) {
      throw LateChange.ofKeys(lateKeys);
    }

    return new Result(
        layers.finish(dead),
        new DeriveProgress(
                from.step(), rules.fingerprint(), batch, order, micros, truncateOrder, limit, rows)
            .asNewStep());
  }

  /** Deletes the files of a step that was not finished. */
  void discard() {
    netting.discard();
    layers.discard();
  }
}
