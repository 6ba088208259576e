package dev.laketail.pipeline.repair;

import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import dev.laketail.core.Values;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeState.Link;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.bronze.Gaps;
import dev.laketail.pipeline.capture.Backoff;
import dev.laketail.pipeline.capture.CopySite;
import dev.laketail.pipeline.derive.CannotDerive;
import dev.laketail.pipeline.derive.Derived;
import dev.laketail.pipeline.derive.SilverRows;
import dev.laketail.pipeline.derive.Workshop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Verifies and repairs one table, one job at a time. */
public final class Mender {
  private static final Logger LOG = LoggerFactory.getLogger(Mender.class);

  /** Beyond this many rows, reading them one by one is no cheaper than reading all. */
  private static final int MAX_NARROW_KEYS = 500_000;

  private final LiveTable table;
  private final BronzeTable bronze;
  private final CopySite site;
  private final Workshop workshop;
  private final VerificationLog log;
  private final Consumer<TableName> cascadedTo;
  private @Nullable Repair lastWhole;

  /** What a verification found, and the repair that followed. */
  public record Checked(Verification verification, @Nullable Repair repair) {}

  /** The last is told of each table that a repair has opened a gap in. */
  public Mender(
      LiveTable table,
      CopySite site,
      Workshop workshop,
      VerificationLog log,
      Consumer<TableName> cascadedTo) {
    this.table = table;
    this.bronze = table.bronze();
    this.site = site;
    this.workshop = workshop;
    this.log = log;
    this.cascadedTo = cascadedTo;
  }

  /** Whether the table can be read and compared now. */
  public static boolean canRead(BronzeState state) {
    return state.shape().link() == Link.FOLLOWED
        && state.copy().begin() != null
        && state.pause() == null;
  }

  /** Closes the gaps that are open. Returns null if there are none, or that waits for a person. */
  public synchronized @Nullable Repair repair() {
    return retrying(() -> closeGaps(true));
  }

  /** Like {@link #repair}, for a gap that was asked for and that the run may have closed first. */
  public synchronized @Nullable Repair resync() {
    return bronze.state().gaps().isNarrow() ? lastWhole : repair();
  }

  /**
   * Compares silver with the source, and records the result. Returns null if it cannot be read.
   *
   * @param gently whether to use only one connection and one thread
   */
  public synchronized @Nullable Checked verify(boolean repairs, boolean gently) {
    long started = Values.nowMicros();
    table.withDeriver(
        deriver -> {
          deriver.distrustTables();
          return deriver;
        });
    Checked checked =
        retrying(
            () -> {
              long known = bronze.state().gaps().count();
              try (Reread reread = new Reread(table, site, workshop)) {
                reread.readAll(gently);
                site.catchUp().run(); // The read went by names, which may have moved meanwhile.
                if (bronze.state().gaps().isNarrow() && reread.goesByKey()) {
                  closeGaps(false); // Cascades that are known are only lag.
                }
                SilverRows silver = reread.withLake(Derived::silver);
                SilverCheck check = new SilverCheck(table, reread, workshop, started);
                Verification found = check.againstSource(silver, gently);
                Repair repair =
                    repairs
                            && ((found.differingRows() > 0 && found.note() == null)
                                || reread.differsBeyond(silver))
                        ? repairFound(reread, known)
                        : null;
                if (repair != null
                    && repair.total() < found.differingRows()
                    && check.findsFilesWrong()) {
                  rebuild();
                }
                return new Checked(found, repair);
              }
            });
    if (checked != null) {
      record(checked);
    }
    return checked;
  }

  private @Nullable Repair closeGaps(boolean mayReadAll) {
    Gaps gaps = bronze.state().gaps();
    if (!gaps.isOpen() || gaps.objection() != null) {
      return null;
    }
    Repair repair = null;
    try (Reread reread = new Reread(table, site, workshop)) {
      // Only now, so that their names are those of the layout that is read.
      Map<List<SourceColumn>, List<byte[]>> values = table.cascaded().take();
      List<byte[]> keys = gaps.isNarrow() && values != null ? readNarrowly(reread, values) : null;
      if (keys == null && !mayReadAll) {
        return null;
      }
      if (keys == null) {
        LOG.info("Reading {} again. {}", bronze.state().table(), gaps.reason());
        reread.readAll(false);
      }
      repair = append(reread, keys, gaps.count());
      if (repair != null && keys == null) {
        settleVerification(repair);
      }
      return repair;
    } finally {
      if (repair == null) {
        table.cascaded().lose();
      }
    }
  }

  private @Nullable List<byte[]> readNarrowly(
      Reread reread, Map<List<SourceColumn>, List<byte[]>> values) {
    CascadedRows wanted = reread.goesByKey() ? CascadedRows.of(values, reread.layout()) : null;
    if (wanted == null) {
      return null;
    }
    List<byte[]> keys = new ArrayList<>();
    reread.withLake(
        lake -> {
          lake.findKeys(row -> keys.size() <= MAX_NARROW_KEYS && wanted.test(row), keys::add);
          return lake;
        });
    return keys.size() > MAX_NARROW_KEYS ? null : reread.readSome(keys, values);
  }

  private @Nullable Repair repairFound(Reread reread, long known) {
    long covered = Math.max(known, bronze.state().gaps().repaired());
    long[] closes = {covered};
    commit(
        state -> {
          closes[0] += state.gaps().count() == covered ? 1 : 0;
          // Narrow, or it would cost another whole read if it has to stay open with later ones.
          return state.withGaps(
              gaps ->
                  gaps.plusRequest("A verification found rows that differ from the source.", true));
        });
    return append(reread, null, closes[0]);
  }

  private void rebuild() {
    table.withDeriver(
        deriver -> {
          deriver.startAnew();
          return deriver;
        });
    table.awaitDerived(0);
  }

  private @Nullable Repair append(Reread reread, @Nullable List<byte[]> keys, long closes) {
    Repairer repairer = new Repairer(table, reread, workshop, site.source());
    Repair repair = repairer.run(keys, closes);
    lastWhole = keys == null ? repair : lastWhole;
    repairer.reached().forEach(cascadedTo);
    table.awaitDerived(0);
    if (repair != null && (keys == null || repair.total() > 0)) {
      LOG.atLevel(keys == null ? Level.INFO : Level.DEBUG)
          .log(
              "Repaired {}: {} inserted, {} updated, {} deleted.",
              bronze.state().table(),
              repair.inserted(),
              repair.updated(),
              repair.deleted());
    }
    return repair;
  }

  private void record(Checked checked) {
    Verification found = checked.verification();
    boolean repaired = checked.repair() != null || found.note() != null;
    workshop.control().useLake(() -> log.append(bronze.definition(), found, checked.repair()));
    commit(
        state ->
            state.withVerified(
                new BronzeState.Verified(found.finishedMicros(), found.differingRows(), repaired)));
  }

  /** A repair of the whole table also puts right what an earlier verification has only found. */
  private void settleVerification(Repair repair) {
    BronzeState.Verified last = bronze.state().verified();
    if (last != null
        && !last.repaired()
        && last.differingRows() > 0
        && repair.total() >= last.differingRows()) {
      BronzeState.Verified settled =
          new BronzeState.Verified(last.micros(), last.differingRows(), true);
      commit(state -> state.withVerified(settled));
    }
  }

  private <T> @Nullable T retrying(Supplier<@Nullable T> job) {
    Backoff backoff = new Backoff(site.control(), site.givesUp());
    while (true) {
      site.control().cancelIfStopping();
      BronzeState before = bronze.state();
      try {
        return canRead(before) ? job.get() : null;
      } catch (Outdated e) {
        site.control().pause(Duration.ofMillis(10));
      } catch (CannotDerive e) {
        table.withDeriver(
            deriver -> {
              deriver.stop(e.at(bronze.state().log().order() + 1));
              return deriver;
            });
      } catch (LaketailException e) {
        if (!site.mayRetry(e, before, bronze)) {
          backoff.waitAfter(e);
        }
      }
    }
  }

  private void commit(UnaryOperator<BronzeState> change) {
    workshop.control().useLake(() -> bronze.commit(change));
  }
}
