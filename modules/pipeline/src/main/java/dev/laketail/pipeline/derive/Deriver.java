package dev.laketail.pipeline.derive;

import dev.laketail.core.Change;
import dev.laketail.core.LaketailException;
import dev.laketail.lake.ForeignChangeException;
import dev.laketail.lake.parquet.ColumnChunk;
import dev.laketail.pipeline.bronze.BronzeReader;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.bronze.Pause;
import dev.laketail.pipeline.store.Key;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one table's silver and history up with its bronze. It goes on from its cache where that
 * matches the lake, or else from the tables, or else builds them again. One thread at a time may
 * call it, but for {@link #load} and {@link #progress}.
 */
public final class Deriver {
  private static final Logger LOG = LoggerFactory.getLogger(Deriver.class);

  private final BronzeTable bronze;
  private final DeriveRules rules;
  private final Workshop workshop;
  private final DerivedTables tables;
  private volatile @Nullable DeriveProgress progress;
  private @Nullable TableCache cache;
  private volatile @Nullable Build build;
  private volatile boolean snapshotFailed;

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

  public Deriver(BronzeTable bronze, DeriveRules rules, Workshop workshop) {
    this.bronze = bronze;
    this.rules = rules;
    this.workshop = workshop;
    this.tables = new DerivedTables(bronze.definition().name(), rules, workshop);
    this.progress = tables.progress();
    Pause stop = bronze.state().stop();
    if (stop != null && !rules.fingerprint().equals(stop.rules())) {
      bronze.commit(state -> state.withStop(null));
    }
  }

  public DeriveRules rules() {
    return rules;
  }

  public @Nullable DeriveProgress progress() {
    return progress;
  }

  /** Says that all rows of the first snapshot will be passed to {@link #load} as they are read. */
  public void expectSnapshot() {
    forgetSnapshot();
    build = new Build(tables, workshop, bronze.state());
  }

  /** Takes rows that bronze has just encoded. Thread-safe. */
  public void load(List<Change> reads, List<ColumnChunk> encoded) {
    Build current = build;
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

  /**
   * Derives what can be derived.
   *
   * @param capturedOrder bronze holds every change up to this order
   * @param handovers batches of bronze, in their order
   */
  public Outcome advance(long capturedOrder, List<Handover> handovers) {
    Footing footing = Footing.CACHE;
    Set<Key> lateKeys = Set.of();
    while (true) {
      BronzeState state = bronze.state();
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
        if (cache == null && build == null && footing == Footing.CACHE) {
          cache = tables.recover(lastOrder);
          footing = cache == null ? Footing.TABLES : footing;
        }
        if (cache == null && build == null && footing == Footing.TABLES && isReloadable(state)) {
          cache = tables.reload(lastOrder);
        }
        if (cache != null) {
          catchUp(cache, state, lastOrder, handovers, lateKeys);
          return new Done();
        }
        return build(state, begin, lastOrder, capturedOrder);
      } catch (CannotDerive e) {
        closeCache();
        forgetSnapshot();
        Pause stop = new Pause(e.order(), e.reason(), rules.fingerprint());
        bronze.commit(current -> current.withStop(stop));
      } catch (LaketailException e) {
        if (e.kind() != LaketailException.Kind.TABLE) {
          throw e;
        }
        closeCache();
        bronze.commit(current -> current.withGap(new Pause(0, e.getMessage(), null)));
      } catch (LateChange e) {
        boolean byKey = lateKeys.isEmpty() && !e.keys().isEmpty();
        footing = byKey ? Footing.CACHE : fallBack(footing, Footing.BRONZE, e);
        lateKeys = e.keys();
      } catch (ForeignChangeException e) {
        footing = fallBack(footing, footing == Footing.CACHE ? Footing.TABLES : Footing.BRONZE, e);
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

  private Footing fallBack(Footing from, Footing to, RuntimeException cause) {
    closeCache();
    forgetSnapshot();
    if (from == Footing.BRONZE) {
      throw new LaketailException(
          LaketailException.Kind.FAILURE,
          "Silver and history of %s cannot be derived from bronze, because another program is changing these tables. Stop it and start again."
              .formatted(bronze.definition().name()),
          cause);
    }
    return to;
  }

  /** Silver does not tell equal rows apart, nor keep the text of a value that it cannot hold. */
  private boolean isReloadable(BronzeState state) {
    return rules.findsRowsByKey() && state.totals().rawValues() == 0;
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
      }
      current = new Build(tables, workshop, state);
      build = current;
      current.loadFrom(reader);
    }
    List<byte[]> incomplete = current.mend(reader, begin);
    if (!incomplete.isEmpty()) {
      current.rest();
      return new NeedsRows(incomplete);
    }
    cache = current.publish(reader, begin, lastOrder, state.log().batch());
    build = null;
    progress = tables.progress();
    return new Done();
  }

  private void catchUp(
      TableCache current,
      BronzeState state,
      long lastOrder,
      List<Handover> handovers,
      Set<Key> lateKeys) {
    if (Objects.requireNonNull(tables.progress()).batch() < state.log().batch()) {
      // After a failure, only recovery can tell where the cache stands.
      cache = null;
      try {
        new CatchUp(tables, current, state, () -> reader(state), lastOrder)
            .run(handovers, lateKeys);
      } catch (RuntimeException | Error e) {
        current.close();
        throw e;
      }
      cache = current;
    }
    progress = tables.progress();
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
