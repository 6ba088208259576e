package dev.laketail.pipeline.derive;

import dev.laketail.core.Change;
import dev.laketail.core.LaketailException;
import dev.laketail.core.source.Gap;
import dev.laketail.lake.ForeignChangeException;
import dev.laketail.lake.parquet.ColumnChunk;
import dev.laketail.pipeline.bronze.BronzeReader;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.bronze.Gaps;
import dev.laketail.pipeline.schema.Pause;
import dev.laketail.pipeline.store.Key;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one table's silver and history up with its bronze. It goes on from its cache where that
 * matches the lake, or else from the tables, or else builds them again. One thread at a time may
 * call it, but for {@link #load}, {@link #progress} and {@link #rules}.
 */
public final class Deriver {
  private static final Logger LOG = LoggerFactory.getLogger(Deriver.class);

  private final BronzeTable bronze;
  private final Function<BronzeState, DeriveRules> rulesOf;
  private final Workshop workshop;
  private volatile DerivedTables tables;
  private volatile @Nullable DeriveProgress progress;
  private @Nullable TableCache cache;
  private volatile @Nullable Build build;
  private volatile boolean snapshotFailed;
  private Footing footing = Footing.CACHE;
  private @Nullable SilverRows tampered;

  /** What derive starts from; each costs more than the one before. */
  private enum Footing {
    CACHE,
    TABLES,
    BRONZE
  }

  /** How far a call of {@link #advance} got. */
  public sealed interface Outcome {}

  /** Silver and history hold all of bronze that they may take. */
  public record Done() implements Outcome {}

  /** The first snapshot, or the log up to its end, is not in bronze yet. */
  public record Waiting() implements Outcome {}

  /** These rows lack cells that only the source has; each key is a row of the key's cells. */
  public record NeedsRows(List<byte[]> keys) implements Outcome {}

  public Deriver(
      BronzeTable bronze, Function<BronzeState, DeriveRules> rulesOf, Workshop workshop) {
    this.bronze = bronze;
    this.rulesOf = rulesOf;
    this.workshop = workshop;
    this.tables =
        new DerivedTables(bronze.definition().name(), rulesOf.apply(bronze.state()), workshop);
    this.progress = tables.progress();
    takeRules();
  }

  /** Those of the last pass. */
  public DeriveRules rules() {
    return tables.rules();
  }

  public @Nullable DeriveProgress progress() {
    return progress;
  }

  /** Returns what has been derived, until the next pass; null if nothing can be. */
  public @Nullable Derived derived() {
    return cache == null || progress == null ? null : new Derived(tables, cache, progress);
  }

  /** Makes the next pass derive both tables from bronze. */
  public void startAnew() {
    closeCache();
    footing = Footing.BRONZE;
  }

  /** Makes the next pass look whether other programs have changed the tables. */
  public void distrustTables() {
    if (!tables.areUntouched()) {
      closeCache();
    }
  }

  /**
   * Returns silver as another program had left it, if derive has replaced that since last asked.
   */
  public @Nullable SilverRows takeTampered() {
    SilverRows found = tampered;
    tampered = null;
    return found;
  }

  /** Says that all rows of the first snapshot will be passed to {@link #load} as they are read. */
  public void expectSnapshot() {
    forgetSnapshot();
    if (bronze.state().shape().versions().isEmpty()) {
      build = new Build(tables, workshop, bronze.state());
    }
  }

  /** Takes rows that bronze has just encoded. Thread-safe. */
  public void load(List<Change> reads, List<ColumnChunk> encoded) {
    Build current = build;
    snapshotFailed |= !bronze.state().shape().versions().isEmpty();
    if (current != null && !snapshotFailed) {
      try {
        current.load(reads, encoded);
      } catch (CannotDerive e) {
        snapshotFailed = true; // Capture goes on, and the build from bronze reports it.
      }
    }
  }

  /** Says that some rows passed to {@link #load} did not reach bronze. */
  public void forgetSnapshot() {
    Build current = build;
    build = null;
    snapshotFailed = false;
    if (current != null) {
      current.discard();
    }
  }

  /** Stops the table where it stands, until its settings change or it is read again. */
  public void stop(CannotDerive cause) {
    closeCache();
    forgetSnapshot();
    bronze.commit(
        state -> state.withStop(new Pause(cause.order(), cause.reason(), circumstances(state))));
  }

  /**
   * Derives what can be derived.
   *
   * @param capturedOrder bronze holds every change up to this order
   * @param handovers batches of bronze, in their order
   */
  public Outcome advance(long capturedOrder, List<Handover> handovers) {
    Set<Key> lateKeys = Set.of();
    while (true) {
      BronzeState state = takeRules();
      Pause pause = state.pause();
      long lastOrder = pause == null ? Long.MAX_VALUE : pause.order() - 1;
      Long begin = state.copy().begin();
      if (snapshotFailed || begin == null || lastOrder < begin) {
        forgetSnapshot();
      }
      if (begin == null || lastOrder < begin) {
        return pause == null ? new Waiting() : new Done();
      }
      try {
        Outcome outcome =
            open(state, lastOrder)
                ? catchUp(state, lastOrder, handovers, lateKeys)
                : build(state, begin, lastOrder, capturedOrder);
        footing = cache == null ? footing : Footing.CACHE;
        return outcome;
      } catch (CannotDerive e) {
        stop(e);
      } catch (LaketailException e) {
        if (e.kind() != LaketailException.Kind.TABLE) {
          throw e;
        }
        closeCache();
        bronze.commit(current -> current.withDamage(new Pause(0, e.getMessage(), null)));
      } catch (LateChange e) {
        boolean byKey = lateKeys.isEmpty() && !e.keys().isEmpty();
        footing = byKey ? Footing.CACHE : fallBack(Footing.BRONZE, e);
        lateKeys = e.keys();
      } catch (ForeignChangeException e) {
        footing = fallBack(footing == Footing.CACHE ? Footing.TABLES : Footing.BRONZE, e);
      }
    }
  }

  /** With {@code durably}, the cache outlasts a restart of the machine. */
  public void close(boolean durably) {
    forgetSnapshot();
    if (cache != null && durably) {
      cache.seal();
    }
    closeCache();
  }

  /** Follows the schema, the verdicts and the settings, and returns the state that they are of. */
  private BronzeState takeRules() {
    BronzeState state = bronze.state();
    DeriveRules rules = rulesOf.apply(state);
    if (!rules.equals(tables.rules())) {
      forgetSnapshot();
      if (!rules.fingerprint().equals(tables.rules().fingerprint())) {
        closeCache();
      }
      tables = tables.with(rules);
    }
    String now = circumstances(state);
    Pause obstacle = rules.obstacle();
    Pause stop = state.stop();
    Pause next = stop != null && now.equals(stop.rules()) ? stop : null;
    Pause due =
        Pause.earlier(
            next, obstacle == null ? null : new Pause(obstacle.order(), obstacle.reason(), now));
    if (Objects.equals(due, stop)) {
      return state;
    }
    bronze.commit(current -> current.withStop(due));
    return state.withStop(due);
  }

  /** A stop holds for these. After a gap, a key that was there twice may have been deleted. */
  private String circumstances(BronzeState state) {
    DeriveRules rules = tables.rules();
    return rules.fingerprint()
        + (rules.keying().declared() ? "/" + state.gaps().count() : "")
        + (rules.obstacle() == null ? "" : "/unfit");
  }

  /** Returns whether there is a cache to go on from. */
  private boolean open(BronzeState state, long lastOrder) {
    if (progress != null && progress.limit() < lastOrder) {
      closeCache();
    }
    if (cache == null && build == null && footing == Footing.CACHE) {
      cache = tables.recover(lastOrder);
      footing = cache == null ? Footing.TABLES : footing;
    }
    if (cache == null && build == null && footing == Footing.TABLES && isReloadable(state)) {
      cache = tables.reload(lastOrder);
    }
    return cache != null;
  }

  private Footing fallBack(Footing to, RuntimeException cause) {
    closeCache();
    forgetSnapshot();
    if (footing == Footing.BRONZE) {
      throw new LaketailException(
          LaketailException.Kind.FAILURE,
          "Silver and history of %s cannot be derived from bronze, because another program is changing these tables. Stop it and start again."
              .formatted(bronze.definition().name()),
          cause);
    }
    return to;
  }

  /** Silver does not tell equal rows apart, nor keep all that bronze has of a row. */
  private boolean isReloadable(BronzeState state) {
    DeriveRules rules = tables.rules();
    return rules.keying().findsRowsByKey()
        && rules.showsEverySlot()
        && state.totals().rawValues() == 0
        && !state.gaps().isOpen();
  }

  private Outcome build(BronzeState state, long begin, long lastOrder, long capturedOrder) {
    Build current = build;
    if (capturedOrder < begin) {
      if (current != null) {
        current.rest();
      }
      return new Waiting();
    }
    BronzeReader reader = reader(state);
    if (current == null) {
      if (progress != null) {
        LOG.info(
            "Deriving silver and history of {} again from bronze.", bronze.definition().name());
        tampered = tables.silverIfTampered();
      }
      current = new Build(tables, workshop, state);
      build = current;
      current.loadFrom(reader);
    }
    List<byte[]> incomplete = current.mend(reader, begin);
    // After a change of the schema or a gap, a repair reads them anyway.
    if (!incomplete.isEmpty() && state.gaps().lastWhole() == 0) {
      current.rest();
      return new NeedsRows(incomplete);
    }
    cache = current.publish(reader, begin, lastOrder, state.log().batch(), this::suspectGap);
    build = null;
    progress = tables.progress();
    return new Done();
  }

  private Outcome catchUp(
      BronzeState state, long lastOrder, List<Handover> handovers, Set<Key> lateKeys) {
    TableCache current = Objects.requireNonNull(cache);
    // After a failure, only recovery can tell where the cache stands.
    cache = null;
    try {
      tables.adoptSchemas();
      if (Objects.requireNonNull(tables.progress()).batch() < state.log().batch()) {
        Step.Result result =
            new CatchUp(tables, current, state, () -> reader(state), lastOrder)
                .run(handovers, lateKeys);
        suspectGap(result);
        tables.commit(current, result);
      }
    } catch (RuntimeException | Error e) {
      current.close();
      throw e;
    }
    cache = current;
    progress = tables.progress();
    return new Done();
  }

  /** Comes before the step's commit, after which nobody would see that change again. */
  private void suspectGap(Step.Result result) {
    Gaps gaps = bronze.state().gaps();
    if (result.doubtOrder() > gaps.repairOrder() && !gaps.isInDoubt()) {
      Gap gap =
          new Gap(Gap.Kind.SUSPECTED, "The log has a change that does not fit the rows before it.");
      bronze.commit(
          state ->
              state.withGaps(
                  known ->
                      (known.isOpen() ? known : known.plus(gap, false))
                          .doubting(result.doubtOrder())));
    }
  }

  private BronzeReader reader(BronzeState state) {
    return bronze.reader(state, workshop.budget(), workshop.spillFolder());
  }

  private void closeCache() {
    if (cache != null) {
      cache.close();
      cache = null;
    }
  }
}
