package dev.laketail.pipeline;

import dev.laketail.core.TableName;
import dev.laketail.pipeline.repair.Mender;
import dev.laketail.pipeline.repair.VerificationLog;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Starts the repairs and verifications of a run, and tells one that is to end when it may. */
final class Upkeep {
  private static final Duration TICK = Duration.ofMillis(20);

  private final FollowedTables tables;
  private final Stages stages;
  private final VerifySchedule schedule;
  private final VerificationLog log;
  private final Mode mode;
  private final Map<TableName, TableUpkeep> upkeeps = new ConcurrentHashMap<>();
  private final AtomicInteger requests = new AtomicInteger();
  private final AtomicBoolean verifying = new AtomicBoolean();
  private boolean reachedTarget;
  private long tickedNanos = System.nanoTime();

  /** What a run is for. */
  enum Mode {
    LIVE,
    ONCE,
    /** It serves one command, and does nothing that this has not asked for. */
    REQUEST
  }

  Upkeep(FollowedTables tables, Stages stages, VerifySchedule schedule, Mode mode) {
    this.tables = tables;
    this.stages = stages;
    this.schedule = schedule;
    this.log = new VerificationLog(stages.workshop().lake(), CheckpointTable.NAMESPACE);
    this.mode = mode;
  }

  TableUpkeep of(TableRun table) {
    return upkeeps.computeIfAbsent(
        table.bronze().state().table(),
        name ->
            new TableUpkeep(
                table, new Mender(table, stages.copySite(), stages.workshop(), log, this::owe)));
  }

  /** The tables that the source has refused to have read again. */
  Stream<Checkpoint.Blocked> blocked() {
    return upkeeps.entrySet().stream()
        .flatMap(
            each ->
                Stream.ofNullable(each.getValue().refusal())
                    .map(problem -> new Checkpoint.Blocked(each.getKey(), problem)));
  }

  /** Starts a command's work, before which the run does not end. */
  void serve(Runnable request) {
    requests.incrementAndGet();
    stages.startServing(
        () -> {
          request.run();
          requests.decrementAndGet();
        });
  }

  /** Starts what is due. Only the log's thread calls this and the methods below. */
  void tick() {
    if (System.nanoTime() - tickedNanos < TICK.toNanos()) {
      return;
    }
    tickedNanos = System.nanoTime();
    for (TableRun table : tables.runs()) {
      table.retryCopy();
      TableUpkeep upkeep = of(table);
      if (!worksByItself() || upkeep.isBusy()) {
        continue;
      }
      if (upkeep.isRepairDue(mode == Mode.ONCE)) {
        stages.startRepairing(upkeep.repair());
      } else if (upkeep.isVerifyDue(schedule, mode == Mode.ONCE)
          && verifying.compareAndSet(false, true)) {
        Runnable verify = upkeep.verify();
        stages.startServing(
            () -> {
              verify.run();
              verifying.set(false);
            });
      }
    }
  }

  /** Whether nothing is under way or due that a run must do before it ends. */
  boolean isSettled() {
    return requests.get() == 0
        && tables.runs().stream()
            .map(this::of)
            .noneMatch(
                each ->
                    each.isBusy()
                        || (worksByItself()
                            && (each.isRepairDue(true) || each.isVerifyDue(schedule, true))));
  }

  /** Comes when bronze has all that the run was to read. Returns whether it may end. */
  boolean settle() {
    tables.runs().forEach(TableRun::awaitIdle);
    tables.runs().forEach(TableRun::retryCopy);
    if (!reachedTarget) {
      reachedTarget = true;
      tables.runs().forEach(table -> of(table).owe());
    }
    return tables.runs().stream().allMatch(TableRun::hasBegun) && isSettled();
  }

  /** A run that is to end first reads its backlog, so that one repair covers all gaps in it. */
  private boolean worksByItself() {
    return mode == Mode.LIVE || (mode == Mode.ONCE && reachedTarget);
  }

  private void owe(TableName table) {
    TableUpkeep upkeep = upkeeps.get(table);
    if (upkeep != null) {
      upkeep.owe();
    }
  }
}
