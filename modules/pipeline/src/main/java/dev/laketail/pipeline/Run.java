package dev.laketail.pipeline;

import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import dev.laketail.core.source.LogStream;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Source;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.capture.Backoff;
import dev.laketail.pipeline.capture.OpenRound;
import dev.laketail.pipeline.support.RunControl;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** One run of a pipeline: it connects to the log again and again until it is done. */
final class Run {
  private final PipelineSettings settings;
  private final Source source;
  private final CheckpointTable checkpoints;
  private final Stages stages;
  private final FollowedTables tables;
  private final RoundCommitter committer;
  private final RunControl control;
  private final boolean once;
  private List<TablePlan> waiting;
  private boolean started;
  private long targetOrder = Long.MAX_VALUE;
  private volatile long caughtUpMicros;

  Run(
      PipelineSettings settings,
      CheckpointTable checkpoints,
      Stages stages,
      FollowedTables tables,
      Source.Survey survey,
      boolean once) {
    this.settings = settings;
    this.source = stages.copySite().source();
    this.checkpoints = checkpoints;
    this.stages = stages;
    this.tables = tables;
    this.committer = new RoundCommitter(checkpoints, tables, stages);
    this.control = stages.workshop().control();
    this.once = once;
    this.waiting = tables.planNew(survey);
  }

  void execute() {
    Backoff backoff = new Backoff(control, once);
    while (!control.isStopping()) {
      try {
        connectAndFollow(backoff);
        return;
      } catch (LaketailException e) {
        committer.await();
        backoff.waitAfter(e);
      }
    }
  }

  /** Whether a run that is to end by itself has read all it needs. */
  boolean hasCaughtUp(Position position) {
    return position.order() >= targetOrder && tables.runs().stream().allMatch(TableRun::hasBegun);
  }

  /** Starts new tables, and returns those that another session is locking or still altering. */
  List<TablePlan> admit(List<TablePlan> plans, OpenRound round) {
    FollowedTables.Admission first = start(plans, round);
    List<TablePlan> busy = new ArrayList<>(first.locked());
    if (!first.changed().isEmpty()) {
      FollowedTables.Admission second = start(planAgain(first.changed()), round);
      busy.addAll(second.locked());
      busy.addAll(second.changed());
    }
    return busy;
  }

  Checkpoint.Notes notes() {
    List<String> leftOut = tables.leftOut().stream().map(each -> each.definition().name()).toList();
    return new Checkpoint.Notes(tables.blocked(), leftOut, null);
  }

  void caughtUp(long micros) {
    caughtUpMicros = micros;
  }

  long caughtUpMicros() {
    return caughtUpMicros;
  }

  PipelineSettings settings() {
    return settings;
  }

  Source source() {
    return source;
  }

  CheckpointTable checkpoints() {
    return checkpoints;
  }

  Stages stages() {
    return stages;
  }

  FollowedTables tables() {
    return tables;
  }

  RoundCommitter committer() {
    return committer;
  }

  boolean once() {
    return once;
  }

  private void connectAndFollow(Backoff backoff) {
    Position start = attach();
    if (once && targetOrder == Long.MAX_VALUE) {
      source.awaitAuditable(checkpoints.current().lakeId(), tableNames(), control::isStopping);
      targetOrder = source.headOrder();
    }
    try (OpenRound round = newRound(start)) {
      tables.runs().forEach(table -> round.follow(table.bronze()));
      if (!started) {
        tables.runs().forEach(TableRun::start);
        started = true;
      }
      List<TablePlan> busy = admit(waiting, round);
      // A run that goes on finds a busy table again with its next survey.
      waiting = once ? busy : List.of();
      if (!waiting.isEmpty()) {
        throw new LaketailException(
            LaketailException.Kind.SOURCE_UNAVAILABLE,
            FollowedTables.locked(waiting.get(0)).message());
      }
      try (LogStream stream = source.stream(checkpoints.current().lakeId(), start)) {
        new LogFollower(this, stream, round).follow(backoff::succeeded);
      }
    }
  }

  private FollowedTables.Admission start(List<TablePlan> plans, OpenRound round) {
    FollowedTables.Admission result = tables.admit(plans, source, checkpoints.current().lakeId());
    for (TableRun table : result.admitted()) {
      round.follow(table.bronze());
      table.start();
    }
    return result;
  }

  /** An altered table has to pass every check again, the source's as well as the settings'. */
  private List<TablePlan> planAgain(List<TablePlan> outdated) {
    Source.Survey survey = tables.survey(source, checkpoints.current().lakeId());
    if (once) {
      Preflight.refuse(
          survey.problems().stream()
              .filter(each -> each.blocks() && each.table() == null)
              .toList());
    }
    List<TableName> names = FollowedTables.names(outdated);
    return tables.planNew(survey).stream().filter(plan -> names.contains(plan.table())).toList();
  }

  /** Stores where the log goes on, after a marker in every table that has missed some of it. */
  private Position attach() {
    Checkpoint checkpoint = checkpoints.current();
    Source.Attachment attachment =
        source.attach(
            checkpoint.lakeId(),
            tableNames(),
            checkpoint.position(),
            tables.aheadOf(checkpoint.position()));
    Position start = attachment.start();
    Position stored = Objects.requireNonNullElse(checkpoint.position(), start);
    for (BronzeTable table : tables.leftOut()) {
      try (OpenRound round = newRound(stored)) {
        round.follow(table);
        round.gapInAll("It was left out of a run, so bronze lacks its changes since then.");
        round.end(stored).deliveries().forEach(each -> each.commit(stages.workshop().budget()));
      }
    }
    try (OpenRound round = newRound(stored)) {
      if (attachment.gap() != null) {
        tables.runs().forEach(table -> round.follow(table.bronze()));
        round.gapInAll(attachment.gap());
      } else if (attachment.anotherServer()) {
        tables.runs().stream()
            .filter(table -> table.mayHaveCopiedBeyond(stored))
            .forEach(table -> round.follow(table.bronze()));
        round.gapInAll("Another server took over during its first copy, and may lack rows of it.");
      }
      // Stored even if it is the same, which fences any earlier run that is still alive.
      committer.start(
          round.end(start), checkpoint.at(start).with(source.describe(), notes()), any -> {});
      committer.await();
    }
    return start;
  }

  private List<TableName> tableNames() {
    List<TableName> names = new ArrayList<>(FollowedTables.names(waiting));
    tables.runs().forEach(table -> names.add(table.bronze().definition().source().name()));
    return names;
  }

  private OpenRound newRound(Position start) {
    return new OpenRound(start, settings.hashKey(), stages.workshop().spillFolder());
  }
}
