package dev.laketail.pipeline;

import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import dev.laketail.core.Problem;
import dev.laketail.core.source.Source;
import dev.laketail.lake.Lake;
import dev.laketail.lake.RunLock;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.support.Budget;
import dev.laketail.pipeline.support.LocalFile;
import dev.laketail.pipeline.support.RunControl;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows a source into a lake. It is run once, and holds the lake until it is closed. */
public final class Pipeline implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Pipeline.class);

  private final PipelineSettings settings;
  private final Source source;
  private final Budget budget;
  private final RunLock lock;
  private final Lake lake;
  private final CheckpointTable checkpoints;
  private final List<BronzeTable> bronze;
  private final Preflight.Findings findings;
  private final List<TableStatus> tablesAtStart;
  private final RunControl control = new RunControl();
  private volatile @Nullable Run run;

  private Pipeline(
      PipelineSettings settings,
      Source source,
      Budget budget,
      RunLock lock,
      Lake lake,
      Preflight.@Nullable Findings ofNewLake) {
    this.settings = settings;
    this.source = source;
    this.budget = budget;
    this.lock = lock;
    this.lake = lake;
    this.checkpoints = new CheckpointTable(lake);
    this.bronze = BronzeTable.openAll(lake, settings.lake().bronze());
    this.findings =
        ofNewLake != null && checkpoints.stored() == null
            ? ofNewLake
            : Preflight.inspect(settings, source, lake, checkpoints.stored(), bronze);
    Preflight.refuse(findings.fatal());
    for (Problem problem : findings.report().problems()) {
      // What the source warns of is said once, and not at each start of a lake in use.
      boolean repeated = !bronze.isEmpty() && findings.survey().problems().contains(problem);
      if (problem.table() == null && !repeated) {
        LOG.warn("{}", problem.describe());
      }
    }
    checkpoints.createIfMissing(source.describe());
    this.tablesAtStart = StatusReader.stored(lake, checkpoints.current(), bronze);
  }

  /** Checks everything first, and throws {@code SETUP} before any file or slot is made. */
  public static Pipeline open(PipelineSettings settings, Source source) {
    return open(settings, source, Budget.ofThisProcess(settings.maxConnections()));
  }

  static Pipeline open(PipelineSettings settings, Source source, Budget budget) {
    Preflight.refuse(Preflight.folderProblems(settings));
    Preflight.Findings ofNewLake = null;
    if (!Lake.exists(settings.lake())) {
      ofNewLake = Preflight.inspect(settings, source, null, null, List.of());
      Preflight.refuse(ofNewLake.fatal());
    }
    RunLock lock = RunLock.acquire(settings.lake().path());
    Lake lake = null;
    try {
      lake = Lake.openOrCreate(settings.lake());
      return new Pipeline(settings, source, budget, lock, lake, ofNewLake);
    } catch (RuntimeException | Error e) {
      try (lock;
          Lake opened = lake) {
        throw e;
      }
    }
  }

  public String lakeId() {
    return checkpoints.current().lakeId();
  }

  /**
   * Snapshots, then streams until it is stopped or fails.
   *
   * @param once return when all three layers hold what the source had committed at the start
   */
  public void run(boolean once) {
    run(once ? Upkeep.Mode.ONCE : Upkeep.Mode.LIVE, findings.known(), (server, upkeep) -> {});
  }

  /** Follows the log for as long as one request takes. A table that was left out stays so. */
  Answer serve(Request request) {
    List<String> leftOut = checkpoints.current().notes().leftOut();
    List<TablePlan> plans =
        findings.known().stream()
            .filter(
                plan ->
                    !leftOut.contains(plan.definition().name())
                        || request.tables().stream()
                            .anyMatch(
                                name ->
                                    name.equals(plan.definition().name())
                                        || Selection.names(name, plan.table())))
            .toList();
    for (BronzeTable table : bronze) {
      plans.stream()
          .filter(plan -> plan.definition().id().equals(table.definition().id()))
          .forEach(plan -> Requests.requireSameSettings(lake, table.state(), plan));
    }
    AtomicReference<Answer> answer = new AtomicReference<>();
    run(
        Upkeep.Mode.REQUEST,
        plans,
        (server, upkeep) -> upkeep.serve(() -> answer.set(server.answer(request))));
    Answer given = answer.get();
    if (given == null) {
      throw new CancellationException("the run was stopped");
    }
    return given;
  }

  private void run(
      Upkeep.Mode mode, List<TablePlan> plans, BiConsumer<RequestServer, Upkeep> atStart) {
    boolean once = mode != Upkeep.Mode.LIVE;
    Path state = settings.state().resolve(lakeId());
    try (Stages stages = new Stages(settings, source, lake, state, budget, control, once)) {
      LocalFile.deleteTree(stages.workshop().spillFolder());
      FollowedTables tables =
          new FollowedTables(new Planner(settings, source, lake), stages, bronze, plans);
      if (settings.appliesSchemaChanges()) {
        tables.runs().forEach(table -> Reviews.approveWaiting(table.bronze()));
      }
      Run current = new Run(settings, checkpoints, stages, tables, findings.survey(), mode);
      run = current;
      RequestServer server = new RequestServer(tables, checkpoints, current.upkeep(), stages);
      stages.startServing(server::listen);
      atStart.accept(server, current.upkeep());
      control.guard(current::execute);
      control.guard(current.committer()::await);
      tables.runs().forEach(TableRun::finish);
      control.stopAndReleaseLake();
      boolean durably = !once && !control.hasFailed();
      tables.runs().forEach(table -> control.guard(() -> table.close(durably)));
      control.rethrowFailure();
    } catch (UncheckedIOException e) {
      throw recorded(
          new LaketailException(
              Kind.FAILURE,
              "A file of the lake or of the local state failed: %s. Nothing is lost; check the disk and start again."
                  .formatted(e.getMessage()),
              e));
    } catch (LaketailException e) {
      throw recorded(e);
    }
  }

  /** Makes {@link #run} commit what it has read and return. Any thread may call it. */
  public void stop() {
    control.stop();
  }

  /** Cheap, and safe from any thread. */
  public LakeStatus status() {
    Checkpoint checkpoint = checkpoints.current();
    Run current = run;
    if (current == null) {
      return StatusReader.statusOf(checkpoint, true, tablesAtStart);
    }
    List<TableStatus> tables = new ArrayList<>();
    current.tables().runs().forEach(table -> tables.add(table.status()));
    current.tables().leftOut().forEach(table -> tables.add(StatusReader.leftOut(table.state())));
    return StatusReader.statusOf(
        checkpoint.caughtUpAt(current.caughtUpMicros()).with(checkpoint.source(), current.notes()),
        true,
        tables);
  }

  @Override
  public void close() {
    try (lock) {
      lake.close();
    }
  }

  /** Keeps the message for {@code status}, where the lake still takes it. */
  private LaketailException recorded(LaketailException failure) {
    if (failure.kind() != Kind.FENCED) {
      Checkpoint last = checkpoints.current();
      Checkpoint.Notes notes = last.notes();
      try {
        checkpoints.store(
            last.with(
                last.source(),
                new Checkpoint.Notes(notes.blocked(), notes.leftOut(), failure.getMessage())));
      } catch (RuntimeException e) {
        failure.addSuppressed(e);
      }
    }
    return failure;
  }
}
