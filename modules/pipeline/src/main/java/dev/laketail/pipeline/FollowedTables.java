package dev.laketail.pipeline;

import dev.laketail.core.Problem;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Source;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tables of a run: those that it follows, those left out, and those that cannot start. */
final class FollowedTables {
  private static final Logger LOG = LoggerFactory.getLogger(FollowedTables.class);

  private final Planner planner;
  private final Stages stages;
  private final Map<TableName, TableRun> runs = new ConcurrentHashMap<>();
  private final List<BronzeTable> leftOut = new ArrayList<>();
  private final Set<Problem> reported = new HashSet<>();
  private volatile List<Checkpoint.Blocked> blocked = List.of();

  /**
   * What became of some plans.
   *
   * @param changed the plans of tables that were altered since their survey
   */
  record Admission(List<TableRun> admitted, List<TablePlan> locked, List<TablePlan> changed) {}

  FollowedTables(Planner planner, Stages stages, List<BronzeTable> bronze, List<TablePlan> known) {
    this.planner = planner;
    this.stages = stages;
    for (BronzeTable table : bronze) {
      known.stream()
          .filter(plan -> plan.definition().id().equals(table.definition().id()))
          .findAny()
          .ifPresentOrElse(plan -> add(table, plan), () -> leftOut.add(table));
    }
  }

  Collection<TableRun> runs() {
    return runs.values();
  }

  TableRun runOf(BronzeTable table) {
    return Objects.requireNonNull(runs.get(table.definition().source().name()));
  }

  /** Whether the source may be the wrong database, whose tables must then stay out. */
  boolean awaitAcceptance() {
    return !runs.isEmpty()
        && runs().stream()
            .map(run -> run.bronze().state())
            .allMatch(
                state ->
                    state.shape().link() != BronzeState.Link.FOLLOWED
                        && state.gaps().objection() != null);
  }

  List<BronzeTable> leftOut() {
    return leftOut;
  }

  /** Returns where the tables stand that have passed the checkpoint, as after a crash. */
  Map<TableName, Position> aheadOf(@Nullable Position checkpoint) {
    Map<TableName, Position> ahead = new HashMap<>();
    runs.forEach((name, run) -> ahead.put(name, run.bronze().state().log().position()));
    ahead.values().removeIf(each -> checkpoint == null || each.order() <= checkpoint.order());
    return ahead;
  }

  List<Checkpoint.Blocked> blocked() {
    return Stream.concat(
            blocked.stream(),
            runs.entrySet().stream()
                .flatMap(
                    each ->
                        Stream.ofNullable(each.getValue().refusal())
                            .map(problem -> new Checkpoint.Blocked(each.getKey(), problem))))
        .toList();
  }

  Source.Survey survey(Source source, String lakeId) {
    return source.survey(lakeId, planner.selection());
  }

  /** Plans the tables that are new in a survey, and notes those that cannot start. */
  List<TablePlan> planNew(Source.Survey survey) {
    List<BronzeState> known =
        Stream.concat(runs().stream().map(TableRun::bronze), leftOut.stream())
            .map(BronzeTable::state)
            .toList();
    List<String> names = known.stream().map(state -> state.definition().name()).toList();
    Planner.Plans plans = planner.planNew(survey, runs.keySet(), names);
    List<Checkpoint.Blocked> found = new ArrayList<>();
    List<Problem> problems = new ArrayList<>(survey.problems());
    problems.addAll(plans.problems());
    Planner.Plans ready =
        planner.withoutDoubtful(plans.tables(), known, stages.copySite().source());
    problems.addAll(ready.problems());
    for (Problem problem : problems) {
      TableName table = problem.table();
      if (problem.blocks() && table != null && !runs.containsKey(table)) {
        found.add(new Checkpoint.Blocked(table, problem.describe()));
      }
      boolean concernsNewTables = table == null ? problem.blocks() : !runs.containsKey(table);
      if (concernsNewTables && reported.add(problem)) {
        LOG.warn("{}", problem.describe());
      }
    }
    blocked = found;
    boolean halted = problems.stream().anyMatch(each -> each.blocks() && each.table() == null);
    return halted ? List.of() : ready.tables();
  }

  /**
   * Puts new tables into the lake. The log must not be read meanwhile, so that each table gets
   * every transaction after the order that its snapshot covers.
   */
  Admission admit(List<TablePlan> plans, Source source, String lakeId) {
    Admission result = new Admission(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    List<TablePlan> fresh = plans.stream().filter(plan -> !runs.containsKey(plan.table())).toList();
    if (fresh.isEmpty()) {
      return result;
    }
    Map<TableName, Source.Signed> tables = source.follow(lakeId, names(fresh));

    for (TablePlan plan : fresh) {
      Source.Signed signed = tables.get(plan.table());
      if (signed == null) {
        result.locked().add(plan);
        if (reported.add(locked(plan))) {
          LOG.warn("{}", locked(plan).describe());
        }
      } else if (signed.table() != null && !plan.fits(signed.table())) {
        // The signature already has the change, so no audit would ever find it.
        result.changed().add(plan);
      } else if (!stages.workshop().control().isStopping()) {
        BronzeState state =
            BronzeState.initial(
                plan.definition(),
                signed.signature(),
                signed.position(),
                source.describe(signed.position()));
        result.admitted().add(add(BronzeTable.create(stages.workshop().lake(), state), plan));
      }
    }
    return result;
  }

  static Problem locked(TablePlan plan) {
    TableName table = plan.table();
    return Problem.warning(
        table, table + " is locked by another session.", "It starts once it is free.");
  }

  static List<TableName> names(List<TablePlan> plans) {
    return plans.stream().map(TablePlan::table).toList();
  }

  private TableRun add(BronzeTable table, TablePlan plan) {
    TableRun run = new TableRun(table, plan, stages);
    runs.put(table.definition().source().name(), run);
    return run;
  }
}
