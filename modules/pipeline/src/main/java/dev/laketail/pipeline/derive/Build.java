package dev.laketail.pipeline.derive;

import dev.laketail.core.Change;
import dev.laketail.lake.parquet.ColumnChunk;
import dev.laketail.pipeline.bronze.BronzeReader;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.support.Groups;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Silver and history in the making, from all of bronze: first the snapshot, then the changes that
 * mend it, then the rest. Readers see the old tables, or none, until it is published.
 */
final class Build {
  private static final int MAX_KEYS_PER_READ = 50_000;

  private final DerivedTables tables;
  private final Workshop workshop;
  private final DerivedTables.Drafts drafts;
  private final TableCache cache;
  private final Step step;
  private final boolean exact;
  private long mendedOrder;
  private long mendedRowOrder = Long.MIN_VALUE;
  private boolean offered;

  Build(DerivedTables tables, Workshop workshop, BronzeState bronze) {
    this.tables = tables;
    this.workshop = workshop;
    this.drafts = tables.drafts();
    this.cache =
        tables.newCache(
            Math.max(bronze.definition().source().estimatedRows(), bronze.copy().rows()));
    this.step = tables.firstStep(cache, drafts);
    this.exact = bronze.definition().exactCopy();
  }

  void load(List<Change> reads, @Nullable List<ColumnChunk> encoded) {
    step.load(reads, encoded, exact);
  }

  void loadFrom(BronzeReader bronze) {
    Groups<Change> groups =
        Groups.ofChanges(
            workshop.budget(),
            reads -> {
              workshop.control().cancelIfStopping();
              load(reads, null);
            });
    bronze.readSnapshot(groups);
    groups.flush();
  }

  void rest() {
    step.rest();
  }

  /** Applies what is new up to the beginning, and returns the keys that must be read again. */
  List<byte[]> mend(BronzeReader bronze, long beginOrder) {
    bronze.readOrders(
        mendedOrder,
        beginOrder,
        change -> {
          if (change.stamp().order() > mendedOrder || change.rowOrder() > mendedRowOrder) {
            apply(change, beginOrder);
            mendedOrder = change.stamp().order();
            mendedRowOrder = change.rowOrder();
          }
        });
    return step.incompleteKeys(MAX_KEYS_PER_READ);
  }

  /** Applies the rest, up to an order, and replaces the tables. */
  TableCache publish(BronzeReader bronze, long beginOrder, long lastOrder, long batch) {
    bronze.readOrders(beginOrder + 1, lastOrder, change -> apply(change, beginOrder));
    Step.Result result = step.finish(batch, lastOrder);
    offered = true;
    tables.publish(cache, drafts, result);
    return cache;
  }

  void discard() {
    if (offered) {
      cache.close(); // The commits may have landed.
    } else {
      step.discard();
      cache.destroy();
    }
  }

  private void apply(Change change, long beginOrder) {
    workshop.control().cancelIfStopping();
    step.apply(change, beginOrder);
  }
}
