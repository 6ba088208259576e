package dev.laketail.pipeline;

import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.Values;
import dev.laketail.core.source.Definition;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.LogListener;
import dev.laketail.core.source.LogStream;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.pipeline.capture.OpenRound;
import dev.laketail.pipeline.capture.Round;
import dev.laketail.pipeline.repair.LiveTable;
import dev.laketail.pipeline.support.Budget;
import dev.laketail.pipeline.support.RunControl;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the log over one connection, and decides where each round ends. */
final class LogFollower implements LogListener, LiveTable.Head {
  /** With no changes, the checkpoint moves once the log has grown this much, or after a while. */
  private static final long IDLE_LOG_BYTES = 1 << 20;

  private static final Duration IDLE_CHECKPOINT = Duration.ofSeconds(60);

  /** New tables are looked for no more often, however short the commit interval. */
  private static final Duration SURVEY_INTERVAL = Duration.ofSeconds(2);

  private static final Duration MAX_IDLE_INTERVAL = Duration.ofSeconds(10);

  private final Run run;
  private final Source source;
  private final LogStream stream;
  private final OpenRound round;
  private final RunControl control;
  private final Budget budget;
  private final NavigableSet<Long> awaitedOrders;
  private final long intervalNanos;
  private final long idleIntervalNanos;

  private @Nullable Stamp transaction;
  private Position position;
  private Checkpoint checkpoint;
  private long caughtUpMicros;
  private @Nullable Stamp head;
  private long committedNanos = System.nanoTime();
  private long storedNanos = System.nanoTime();
  private long auditedNanos = System.nanoTime();
  private long surveyedNanos = System.nanoTime();
  private boolean finished;

  LogFollower(Run run, LogStream stream, OpenRound round) {
    this.run = run;
    this.source = run.source();
    this.stream = stream;
    this.round = round;
    this.control = run.stages().workshop().control();
    this.budget = run.stages().workshop().budget();
    this.awaitedOrders = run.stages().head().awaitedOrders();
    this.intervalNanos = run.settings().commitInterval().toNanos();
    this.idleIntervalNanos =
        Math.max(
            SURVEY_INTERVAL.toNanos() / 4, Math.min(intervalNanos, MAX_IDLE_INTERVAL.toNanos()));
    this.checkpoint = run.checkpoints().current();
    this.position = Objects.requireNonNull(checkpoint.position());
  }

  /** Returns when the run stops or has caught up, with all that was read committed. */
  void follow(Runnable connected) {
    stream.acknowledge(position);
    awaitLargeRows();
    while (!finished) {
      stream.poll(this);
      connected.run();
      if (transaction == null) {
        betweenTransactions();
      } else if (control.isStopping()) {
        break; // The rest of a transaction may take long, and the next run reads it again.
      }
    }
    run.committer().await();
  }

  @Override
  public Map<TableName, Followed> followed() {
    return round.followed();
  }

  @Override
  public void begin(Stamp next) {
    transaction = next;
  }

  @Override
  public void change(
      TableName table,
      List<SourceColumn> columns,
      Op op,
      byte @Nullable [] before,
      byte @Nullable [] after) {
    if (!finished) {
      round.add(Objects.requireNonNull(transaction), table, columns, op, before, after);
    }
  }

  @Override
  public void gap(TableName table, Gap gap) {
    if (!finished) {
      round.gapIn(Objects.requireNonNull(transaction), table, gap);
    }
  }

  @Override
  public void cascaded(TableName table, List<SourceColumn> columns, byte[] values, String reason) {
    if (!finished) {
      round.cascadedIn(Objects.requireNonNull(transaction), table, columns, values, reason);
    }
  }

  @Override
  public void signed(TableName table, String signature, @Nullable Definition definition) {
    if (!finished) {
      round.signIn(Objects.requireNonNull(transaction), table, signature, definition);
    }
  }

  @Override
  public void reached(Position next) {
    if (transaction != null) {
      caughtUpMicros = Math.max(caughtUpMicros, transaction.micros());
      transaction = null;
    }
    if (next.order() > position.order()) {
      position = next;
    }
    betweenTransactions();
  }

  @Override
  public OpenRound round() {
    return round;
  }

  @Override
  public Position position() {
    return position;
  }

  @Override
  public void commit() {
    store(true);
    run.committer().await();
  }

  private void betweenTransactions() {
    if (finished) {
      return;
    }
    long now = System.nanoTime();
    if (control.isStopping()) {
      control.rethrowFailure();
      endRound(true);
      finished = true;
      return;
    }
    run.upkeep().tick();
    if (run.stages().head().hasErrands()) {
      runErrands();
    } else if (run.hasCaughtUp(position)) {
      settleRound();
      finished = round.awaitedOrder() == 0 && run.upkeep().settle();
    } else if (awaitedOrders.floor(position.order()) != null) {
      endRound(true);
    } else if (round.hasRecords()
        ? now - committedNanos >= intervalNanos
            || round.bytes() >= budget.roundBytes()
            || round.largestRowBytes() >= budget.largeRowBytes()
        : now - auditedNanos >= idleIntervalNanos) {
      endRound(false);
    }
  }

  /** Stores all that is known by now, with the detached tables that can rejoin. */
  private void settleRound() {
    endRound(true);
    run.committer().await();
    round.rejoin(true);
    commit();
  }

  private void runErrands() {
    settleRound();
    LogHead.Errand errand = run.stages().head().nextErrand();
    if (errand == null) {
      return;
    }
    boolean done;
    try {
      done = errand.work().test(this);
    } catch (RuntimeException | Error e) {
      errand.done().completeExceptionally(e);
      if (e instanceof Error || e instanceof UncheckedIOException) {
        throw e; // The round may hold half of it.
      }
      return;
    }
    try {
      commit();
      errand.done().complete(done);
    } finally {
      errand.done().cancel(false);
    }
  }

  private void endRound(boolean awaited) {
    awaitedOrders.headSet(position.order(), true).clear();
    round.audit(position);
    auditedNanos = System.nanoTime();
    store(awaited);
    if (round.awaitedOrder() > 0) {
      awaitedOrders.add(round.awaitedOrder());
    }
    boolean surveys = auditedNanos - surveyedNanos >= SURVEY_INTERVAL.toNanos();
    if (round.hasDetached(surveys) && !control.isStopping()) {
      run.committer().await();
      round.rejoin(surveys);
      store(true);
    }
    if (surveys && !control.isStopping()) {
      lookAround();
    }
  }

  private void store(boolean awaited) {
    Round ended = round.end(position);
    if (head != null && head.order() <= position.order()) {
      caughtUpMicros = Math.max(caughtUpMicros, head.micros());
      head = null;
    }
    Checkpoint next =
        checkpoint.at(position).caughtUpAt(caughtUpMicros).with(source.describe(), run.notes());
    if (!ended.deliveries().isEmpty() || isWorthStoring(next, awaited)) {
      run.committer().start(ended, next, stream::acknowledge);
      checkpoint = next;
      committedNanos = ended.deliveries().isEmpty() ? committedNanos : System.nanoTime();
      storedNanos = System.nanoTime();
      giveWayToLargeRows(ended);
    }
    run.caughtUp(caughtUpMicros);
  }

  private boolean isWorthStoring(Checkpoint next, boolean awaited) {
    long moved = position.order() - Objects.requireNonNull(checkpoint.position()).order();
    boolean overdue = auditedNanos - storedNanos >= IDLE_CHECKPOINT.toNanos();
    return !next.notes().equals(checkpoint.notes())
        || moved >= IDLE_LOG_BYTES
        || (moved > 0 && (awaited || overdue));
  }

  private void giveWayToLargeRows(Round ended) {
    if (ended.largestRowBytes() >= budget.largeRowBytes()
        || ended.deliveries().stream()
            .anyMatch(each -> run.tables().runOf(each.table()).hasLargeRows())) {
      run.committer().await();
      awaitLargeRows();
    }
  }

  private void awaitLargeRows() {
    run.tables().runs().stream().filter(TableRun::hasLargeRows).forEach(TableRun::awaitIdle);
  }

  private void lookAround() {
    if (head == null) {
      long micros = Values.nowMicros();
      head = new Stamp(source.headOrder(), micros, "");
    }
    if (!run.once()) {
      run.admit(run.tables().planNew(run.tables().survey(source, checkpoint.lakeId())), round);
    }
    surveyedNanos = System.nanoTime();
  }
}
