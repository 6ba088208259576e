package dev.laketail.pipeline.derive;

import dev.laketail.core.Change;
import dev.laketail.lake.parquet.ColumnChunk;
import dev.laketail.pipeline.bronze.BronzeReader;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.schema.Place;
import dev.laketail.pipeline.support.Groups;
import dev.laketail.pipeline.support.Tasks;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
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

  private long mendedOrder;
  private long mendedRowOrder = Long.MIN_VALUE;
  private boolean offered;

  Build(DerivedTables tables, Workshop workshop, BronzeState bronze) {
    this.tables = tables;
    this.workshop = workshop;
    this.drafts = tables.drafts();
    // An exact snapshot has the key of its own time.
    List<Keying> keyings = tables.rules().keyings();
    int first =
        (int) keyings.stream().filter(each -> each.from().order() <= bronze.copy().order()).count()
            - 1;
    this.cache =
        tables.newCache(
            keyings.get(first),
            Math.max(bronze.definition().source().estimatedRows(), bronze.copy().rows()));
    this.step = tables.firstStep(cache, keyings.subList(first, keyings.size()), drafts);
  }

  void load(List<Change> reads, @Nullable List<ColumnChunk> encoded) {
    step.load(reads, encoded);
  }

  void loadFrom(BronzeReader bronze) {
    // A multiset's rows are numbered as they come.
    Executor helpers =
        tables.rules().keyings().stream().allMatch(Keying::findsRowsByKey)
            ? workshop.helpers()
            : Tasks.ALONE;
    Tasks.forEach(
        bronze.snapshot(),
        helpers,
        part -> {
          Groups<Change> groups =
              Groups.ofChanges(
                  workshop.budget(),
                  reads -> {
                    workshop.control().cancelIfStopping();
                    load(reads, null);
                  });
          part.accept(groups);
          groups.flush();
        });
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
          if (!Place.isInterjected(change.rowOrder())
              && (change.stamp().order() > mendedOrder || change.rowOrder() > mendedRowOrder)) {
            apply(change, beginOrder);
            mendedOrder = change.stamp().order();
            mendedRowOrder = change.rowOrder();
          }
        });
    return step.incompleteKeys(MAX_KEYS_PER_READ);
  }

  /** Applies the rest, up to an order, and replaces the tables. */
  TableCache publish(
      BronzeReader bronze,
      long beginOrder,
      long lastOrder,
      long batch,
      Consumer<Step.Result> beforeCommit) {
    bronze.readOrders(
        beginOrder,
        lastOrder,
        change -> {
          if (change.stamp().order() > beginOrder || Place.isInterjected(change.rowOrder())) {
            apply(change, beginOrder);
          }
        });
    Step.Result result = step.finish(batch, lastOrder);
    beforeCommit.accept(result);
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
