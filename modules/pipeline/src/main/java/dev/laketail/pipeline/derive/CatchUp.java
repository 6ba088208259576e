package dev.laketail.pipeline.derive;

import dev.laketail.core.Change;
import dev.laketail.core.Op;
import dev.laketail.pipeline.bronze.BronzeReader;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.store.Key;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A step that applies the batches of bronze that have arrived since the last one. */
final class CatchUp {
  private final DerivedTables tables;
  private final TableCache cache;
  private final BronzeState bronze;
  private final Supplier<BronzeReader> reader;
  private final DeriveProgress from;
  private final Step step;
  private final RowLogic rows;
  private final long begin;
  private final long limit;

  /** Passes over changes above the limit. */
  CatchUp(
      DerivedTables tables,
      TableCache cache,
      BronzeState bronze,
      Supplier<BronzeReader> reader,
      long limit) {
    this.tables = tables;
    this.cache = cache;
    this.bronze = bronze;
    this.reader = reader;
    this.from = Objects.requireNonNull(tables.progress());
    this.step = tables.nextStep(cache, from);
    this.rows = new RowLogic(tables.rules(), tables.rules().keying());
    this.begin = Objects.requireNonNull(bronze.copy().begin());
    this.limit = limit;
  }

  /**
   * Applies the batches.
   *
   * @param lateKeys the keys that an earlier attempt found late changes of
   */
  Step.Result run(List<Handover> handovers, Set<Key> lateKeys) {
    try {
      return lateKeys.isEmpty() ? applyInArrivalOrder(handovers) : applyAndDeriveAgain(lateKeys);
    } catch (RuntimeException | Error e) {
      step.discard();
      throw e;
    }
  }

  private Step.Result applyInArrivalOrder(List<Handover> handovers) {
    long batch = from.batch();
    for (Handover handover : handovers) {
      if (handover.previousBatch() == batch) {
        handover.changes().forEach(this::apply);
        batch = handover.batch();
      }
    }
    if (batch == from.batch()) {
      reader
          .get()
          .readBatches(
              batch,
              bronze.log().batch(),
              change -> {
                tables.control().cancelIfStopping(); // Unlike a round or two, this may take long.
                apply(change);
              });
      batch = bronze.log().batch();
    }
    return step.finish(batch, limit);
  }

  /** Takes the late keys out of both tables, and replays their whole past in its order. */
  private Step.Result applyAndDeriveAgain(Set<Key> keys) {
    if (from.truncateOrder() > 0 || !tables.rules().showsEverySlot()) {
      throw LateChange.ofTable();
    }
    step.forget(keys, tables.scanHistory(cache));
    BronzeReader past = reader.get();
    past.snapshot()
        .forEach(part -> part.accept(only(keys, true, read -> step.load(List.of(read), null))));
    past.readOrders(0, limit, only(keys, true, this::apply));

    past.readBatches(from.batch(), bronze.log().batch(), only(keys, false, this::apply));
    return step.finish(bronze.log().batch(), limit);
  }

  /** Passes on the changes of these keys, or of all others. No change may concern both. */
  private Consumer<Change> only(Set<Key> keys, boolean within, Consumer<Change> consumer) {
    return change -> {
      byte[] before = change.before();
      byte[] after = change.after() == null ? before : rows.fillIdentity(change.after(), before);
      if (after == null) {
        throw LateChange.ofTable();
      }
      boolean isWithin = keys.contains(rows.keyOf(after));
      if (before != null && isWithin != keys.contains(rows.keyOf(before))) {
        throw LateChange.ofTable();
      }
      if (isWithin == within) {
        consumer.accept(change);
      }
    };
  }

  private void apply(Change change) {
    if (change.stamp().order() <= limit && change.op() != Op.GAP && change.op() != Op.SCHEMA) {
      step.apply(change, begin);
    }
  }
}
