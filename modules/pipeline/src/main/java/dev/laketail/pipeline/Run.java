package dev.laketail.pipeline;

import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.LogStream;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Source;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.capture.Backoff;
import dev.laketail.pipeline.capture.Cascaded;
import dev.laketail.pipeline.capture.Intake;
import dev.laketail.pipeline.capture.OpenRound;
import dev.laketail.pipeline.support.RunControl;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** One run of a pipeline: it connects to the log again and again until it is done. */
final class Run {
  private static final Gap LEFT_OUT =
      new Gap(Gap.Kind.LOST, "It was left out of a run, so bronze lacks its changes since then.");
  private static final Gap COPIED_ELSEWHERE =
      new Gap(
          Gap.Kind.SUSPECTED,
          "Another server took over during its first copy, and may lack rows of it.");

  private final PipelineSettings settings;
  private final Source source;
  private final CheckpointTable checkpoints;
  private final Stages stages;
  private final FollowedTables tables;
  private final RoundCommitter committer;
  private final RunControl control;
  private final Upkeep upkeep;
  private final boolean once;

  /** A command looks for no new tables, so what the last run found of them still holds. */
  private final List<Checkpoint.Blocked> blockedBefore;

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
      Upkeep.Mode mode) {
    this.settings = settings;
    this.source = stages.copySite().source();
    this.checkpoints = checkpoints;
    this.stages = stages;
    this.tables = tables;
    this.committer = new RoundCommitter(checkpoints, tables, stages);
    this.control = stages.workshop().control();
    this.upkeep = new Upkeep(tables, stages, settings.verify(), mode);
    this.once = mode != Upkeep.Mode.LIVE;
    this.waiting = mode == Upkeep.Mode.REQUEST ? List.of() : tables.planNew(survey);
    List<TableName> followed = tableNames();
    this.blockedBefore =
        checkpoints.current().notes().blocked().stream()
            .filter(each -> mode == Upkeep.Mode.REQUEST && !followed.contains(each.table()))
            .toList();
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
    return position.order() >= targetOrder
        && tables.runs().stream().allMatch(TableRun::hasBegun)
        && upkeep.isSettled();
  }

  /** Starts new tables, and returns those that another session is locking or still altering. */
  List<TablePlan> admit(List<TablePlan> plans, OpenRound round) {
    if (tables.awaitAcceptance()) {
      return List.of();
    }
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
    List<Checkpoint.Blocked> blocked = new ArrayList<>(blockedBefore);
    blocked.addAll(tables.blocked());
    upkeep.blocked().forEach(blocked::add);
    return new Checkpoint.Notes(blocked, leftOut, null);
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

  Upkeep upkeep() {
    return upkeep;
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
    try (OpenRound round = newRound()) {
      tables.runs().forEach(table -> round.follow(intakeOf(table)));
      if (round.hasDetached(true)) {
        round.rejoin(true);
        committer.start(round.end(start), checkpoints.current(), any -> {});
        committer.await();
      }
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
      round.follow(intakeOf(table));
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
    Gap gap = attachment.gap();
    if (gap != null || attachment.anotherServer()) {
      stages.head().serverChanges().incrementAndGet();
    }
    for (BronzeTable table : tables.leftOut()) {
      boolean foreign = gap != null && gap.kind() == Gap.Kind.FOREIGN;
      if (foreign || table.state().shape().link() == BronzeState.Link.FOLLOWED) {
        try (OpenRound round = newRound()) {
          round.follow(new Intake(table, TableSettings.DEFAULT, new Cascaded(false), false));
          round.gapInAll(stored, gap != null ? gap : LEFT_OUT);
          round.end(stored).deliveries().forEach(each -> each.commit(stages.workshop().budget()));
        }
      }
    }
    try (OpenRound round = newRound()) {
      tables.runs().stream()
          .filter(
              table ->
                  gap != null || (attachment.anotherServer() && table.mayHaveCopiedBeyond(stored)))
          .forEach(table -> round.follow(intakeOf(table)));
      round.gapInAll(stored, gap != null ? gap : COPIED_ELSEWHERE);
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

  private Intake intakeOf(TableRun table) {
    return new Intake(
        table.bronze(), table.plan().settings(), table.cascaded(), settings.appliesSchemaChanges());
  }

  private OpenRound newRound() {
    return new OpenRound(
        source,
        checkpoints.current().lakeId(),
        settings.hashKey(),
        stages.workshop().spillFolder());
  }
}
