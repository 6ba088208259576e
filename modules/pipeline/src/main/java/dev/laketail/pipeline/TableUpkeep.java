package dev.laketail.pipeline;

import dev.laketail.core.LaketailException;
import dev.laketail.core.Values;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.Gaps;
import dev.laketail.pipeline.repair.Mender;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when one table is repaired and verified, without anyone asking. */
final class TableUpkeep {
  private static final Logger LOG = LoggerFactory.getLogger(TableUpkeep.class);

  /** A table rests this many times as long as its repair took, however often gaps come. */
  private static final int REST_FACTOR = 10;

  private static final Duration REST_AFTER_REFUSAL = Duration.ofSeconds(30);

  /** A run that is to end gives up on a cascade that feeds itself. */
  private static final int MAX_REPAIRS_BEFORE_END = 100;

  private final TableRun table;
  private final Mender mender;
  private volatile boolean busy;
  private volatile long wholeRestsUntil = System.nanoTime();
  private volatile long narrowRestsUntil = System.nanoTime();
  private volatile long verifyRestsUntil = System.nanoTime();
  private volatile long owed;
  private volatile @Nullable String refusal;
  private int repairs;
  private boolean verified;

  TableUpkeep(TableRun table, Mender mender) {
    this.table = table;
    this.mender = mender;
  }

  Mender mender() {
    return mender;
  }

  boolean isBusy() {
    return busy;
  }

  /** Why the source refused the last re-read. */
  @Nullable String refusal() {
    return refusal;
  }

  void wasRead() {
    refusal = null;
  }

  /** Makes a run that is to end close the gaps that are open now. */
  void owe() {
    owed = table.bronze().state().gaps().count();
  }

  boolean isRepairDue(boolean once) {
    BronzeState state = table.bronze().state();
    Gaps gaps = state.gaps();
    boolean due =
        once
            ? gaps.repaired() < owed && refusal == null && repairs < MAX_REPAIRS_BEFORE_END
            : System.nanoTime() - (gaps.isNarrow() ? narrowRestsUntil : wholeRestsUntil) >= 0
                // Resting on would cost a read of the whole table.
                || (gaps.isNarrow() && refusal == null && table.cascaded().isFillingUp());
    return gaps.isOpen() && due && gaps.objection() == null && isReady(state);
  }

  boolean isVerifyDue(VerifySchedule schedule, boolean once) {
    BronzeState state = table.bronze().state();
    long last = state.verified() == null ? state.entered().micros() : state.verified().micros();
    return schedule.isDue(
            Duration.ofMillis((Values.nowMicros() - last) / 1000),
            LocalTime.now(ZoneId.systemDefault()))
        && (once ? !verified : System.nanoTime() - verifyRestsUntil >= 0)
        && state.gaps().objection() == null
        && isReady(state);
  }

  /** Returns the work, which must then be run. */
  Runnable repair() {
    repairs++;
    boolean narrow = table.bronze().state().gaps().isNarrow();
    return job(
        mender::repair,
        until -> {
          narrowRestsUntil = narrow || refusal != null ? until : narrowRestsUntil;
          wholeRestsUntil = narrow ? wholeRestsUntil : until;
        });
  }

  Runnable verify() {
    verified = true;
    return job(
        () -> {
          Mender.Checked checked = mender.verify(true, true);
          if (checked != null && checked.verification().differingRows() > 0) {
            LOG.warn(
                "Verifying {} found {} rows that differed from the source.",
                table.bronze().state().table(),
                checked.verification().differingRows());
          }
        },
        until -> verifyRestsUntil = refusal == null ? System.nanoTime() : until);
  }

  private boolean isReady(BronzeState state) {
    return table.hasBegun() && table.refusal() == null && Mender.canRead(state);
  }

  private Runnable job(Runnable work, LongConsumer restsUntil) {
    busy = true;
    return () -> {
      long start = System.nanoTime();
      try {
        work.run();
        refusal = null;
      } catch (LaketailException e) {
        if (e.kind() != LaketailException.Kind.TABLE) {
          throw e;
        }
        LOG.warn("{}", e.getMessage());
        refusal = e.getMessage();
      }
      long now = System.nanoTime();
      restsUntil.accept(
          now + (refusal == null ? REST_FACTOR * (now - start) : REST_AFTER_REFUSAL.toNanos()));
      busy = false;
    };
  }
}
