package dev.laketail.pipeline;

import dev.laketail.core.LaketailException;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Source;
import dev.laketail.lake.Lake;
import dev.laketail.lake.RunLock;
import dev.laketail.pipeline.Answer.OfTable;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.derive.DeriveProgress;
import dev.laketail.pipeline.derive.Deriver;
import dev.laketail.pipeline.derive.Workshop;
import dev.laketail.pipeline.repair.Mender;
import dev.laketail.pipeline.support.Budget;
import dev.laketail.pipeline.support.RunControl;
import dev.laketail.pipeline.support.Tasks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gets a command's work done: by the run that is active, or else here. It is used once. */
public final class Requests {
  private static final Logger LOG = LoggerFactory.getLogger(Requests.class);
  private static final Duration POLL = Duration.ofMillis(50);

  private final PipelineSettings settings;
  private final RunControl control = new RunControl();
  private volatile @Nullable Pipeline pipeline;

  public Requests(PipelineSettings settings) {
    this.settings = settings;
  }

  /**
   * Returns when the work is done.
   *
   * @param source opened only if no run is active and the work needs it; null if none is named
   * @throws LaketailException {@code SETUP} for a request that cannot be served
   * @throws CancellationException after {@link #stop}
   */
  public Answer execute(Request request, @Nullable Supplier<Source> source) {
    Answer answer = null;
    while (answer == null) {
      control.cancelIfStopping();
      answer = RunLock.isHeld(settings.lake().path()) ? send(request) : serveHere(request, source);
    }
    if (answer.refusal() != null) {
      throw new LaketailException(LaketailException.Kind.SETUP, answer.refusal());
    }
    return answer;
  }

  /** Stops waiting or working. A run that has taken the request goes on with it. */
  public void stop() {
    control.stop();
    Pipeline current = pipeline;
    if (current != null) {
      current.stop();
    }
  }

  /** Finds tables by their names in the lake or at the source; no name stands for all. */
  static <T> List<T> select(List<T> tables, Function<T, BronzeTable> bronze, List<String> names) {
    List<T> all =
        tables.stream()
            .sorted(Comparator.comparing(table -> bronze.apply(table).definition().name()))
            .toList();
    Set<T> chosen = new LinkedHashSet<>(names.isEmpty() ? all : List.of());
    for (String name : names) {
      List<T> found =
          all.stream()
              .filter(table -> bronze.apply(table).definition().name().equals(name))
              .toList();
      if (found.isEmpty()) {
        found =
            all.stream()
                .filter(table -> Selection.names(name, bronze.apply(table).state().table()))
                .toList();
      }
      if (found.size() != 1) {
        throw new LaketailException(
            LaketailException.Kind.SETUP,
            "The lake follows %s table named %s. Name it as `laketail status` does."
                .formatted(found.isEmpty() ? "no" : "more than one", name));
      }
      chosen.addAll(found);
    }
    return List.copyOf(chosen);
  }

  /** A command that was given no settings file must not derive a table again by the defaults. */
  static void requireSameSettings(Lake lake, BronzeState state, TablePlan plan) {
    String name = state.definition().name();
    DeriveProgress silver = DeriveProgress.of(lake.table(lake.settings().silver(), name));
    // If silver is behind, it is the schema that may have changed its rules.
    if (silver != null
        && state.stop() == null
        && silver.batch() >= state.log().batch()
        && !silver.rules().equals(plan.rules(state).fingerprint())) {
      throw new LaketailException(
          LaketailException.Kind.SETUP,
          "%s was derived with another `key`, `deletes`, `history` or `partition_by`. Name the run's settings file with -c, or put these into effect with `laketail rebuild %s`."
              .formatted(state.table(), name));
    }
  }

  /** Takes those of a request's settings that a rebuild puts into effect. */
  static TablePlan replanned(BronzeState state, TableSettings running, Request request) {
    TableSettings asked = TableSettings.of(state.table(), request.settings());
    TableSettings merged =
        new TableSettings(
            running.lakeName(),
            asked.key(),
            asked.softDeletes(),
            running.columns(),
            running.exclude(),
            running.hash(),
            asked.partitionBy(),
            asked.history(),
            asked.track(),
            asked.ignore());
    return plan(state, merged);
  }

  private static TablePlan plan(BronzeState state, TableSettings own) {
    try {
      return TablePlan.ofStored(state, own);
    } catch (Refusal e) {
      throw new LaketailException(LaketailException.Kind.SETUP, e.problem().describe(), e);
    }
  }

  /** Returns null if the run has ended first. */
  private @Nullable Answer send(Request request) {
    if (!Lake.exists(settings.lake())) {
      control.pause(POLL);
      return null;
    }
    try (Lake lake = Lake.open(settings.lake())) {
      new CheckpointTable(lake).current();
      Mailbox mailbox = new Mailbox(lake);
      String id = UUID.randomUUID().toString();
      mailbox.post(id, request);
      try {
        while (true) {
          boolean served =
              RunLock.isHeld(settings.lake().path()) && mailbox.requests().containsKey(id);
          Answer answer = mailbox.answerTo(id);
          if (answer != null || !served) {
            return answer;
          }
          control.pause(POLL);
          control.cancelIfStopping();
        }
      } finally {
        mailbox.remove(List.of(id));
      }
    }
  }

  private Answer serveHere(Request request, @Nullable Supplier<Source> source) {
    Lake.open(settings.lake()).close();
    if (request.kind().needsSource()) {
      return withPipeline(request, Objects.requireNonNull(source));
    }
    List<String> withGaps = new ArrayList<>();
    Answer derived = withoutSource(request, withGaps);
    if (source == null || request.kind() != Request.Kind.APPROVE || withGaps.isEmpty()) {
      return derived;
    }
    // The values of a new type or key come only from the source.
    Answer repaired;
    try {
      repaired =
          withPipeline(new Request(Request.Kind.REPAIR, withGaps, List.of(), Map.of()), source);
    } catch (LaketailException e) {
      // The verdict is stored and the gap stays open, so the next run does the rest.
      LOG.warn("The repair cannot be made now. {}", e.getMessage());
      return derived;
    }
    OfTable first = derived.tables().get(0);
    return new Answer(
        repaired.refusal(),
        repaired.tables().stream()
            .map(
                table ->
                    new OfTable(
                        table.table(),
                        table.lakeName(),
                        table.phase(),
                        table.rows(),
                        null,
                        table.repair(),
                        first.decided(),
                        table.problem()))
            .toList());
  }

  private Answer withPipeline(Request request, Supplier<Source> opener) {
    try (Source source = opener.get();
        Pipeline opened = Pipeline.open(settings, source)) {
      pipeline = opened;
      control.cancelIfStopping();
      return opened.serve(request);
    }
  }

  @SuppressWarnings("try") // The lock works by being held.
  private Answer withoutSource(Request request, List<String> withGaps) {
    ExecutorService helpers = Tasks.pool("shard", Runtime.getRuntime().availableProcessors());
    try (RunLock lock = RunLock.acquire(settings.lake().path());
        Lake lake = Lake.open(settings.lake())) {
      Checkpoint checkpoint = new CheckpointTable(lake).current();
      Workshop workshop =
          new Workshop(
              lake,
              settings.state().resolve(checkpoint.lakeId()),
              Budget.ofThisProcess(1),
              helpers,
              control);
      List<BronzeTable> known = BronzeTable.openAll(lake, checkpoint.namespaces().get(0));
      List<OfTable> answers = new ArrayList<>();
      for (BronzeTable table : select(known, Function.identity(), request.tables())) {
        answers.add(derive(table, request, workshop, checkpoint));
        if (table.state().gaps().isOpen() && Mender.canRead(table.state())) {
          withGaps.add(table.definition().name());
        }
      }
      return new Answer(null, answers);
    } finally {
      helpers.shutdown();
    }
  }

  private OfTable derive(
      BronzeTable table, Request request, Workshop workshop, Checkpoint checkpoint) {
    TablePlan plan =
        plan(table.state(), TableSettings.of(table.state().table(), settings.tables()));
    boolean rebuilds = request.kind() == Request.Kind.REBUILD;
    if (!rebuilds) {
      requireSameSettings(workshop.lake(), table.state(), plan);
    }
    List<SchemaChange> decided = rebuilds ? List.of() : Reviews.decide(table, request);
    Deriver deriver = new Deriver(table, plan::rules, workshop);
    try {
      if (rebuilds) {
        deriver.startAnew();
      }
      Position captured = checkpoint.position();
      Deriver.Outcome outcome = deriver.advance(captured == null ? 0 : captured.order(), List.of());
      TableStatus status = StatusReader.statusOf(table.state(), deriver.progress(), 0);
      String unfinished =
          rebuilds && !(outcome instanceof Deriver.Done)
              ? status.table() + " is still being copied. Finish that with `laketail run`."
              : null;
      return new OfTable(
          status.table(),
          table.definition().name(),
          status.phase(),
          status.rows(),
          null,
          null,
          decided,
          unfinished != null ? unfinished : status.problem());
    } finally {
      deriver.close(false);
    }
  }
}
