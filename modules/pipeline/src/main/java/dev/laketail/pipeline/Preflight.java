package dev.laketail.pipeline;

import dev.laketail.core.LaketailException;
import dev.laketail.core.Problem;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceTable;
import dev.laketail.lake.Lake;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.schema.LakeNames;
import dev.laketail.pipeline.schema.TableDefinition;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds all that stands in the way of a run, before anything is made or changed. */
public final class Preflight {
  private final PipelineSettings settings;
  private final List<Problem> problems = new ArrayList<>();

  /** The selected tables, and the problems with them, the source, the lake and the settings. */
  public record Report(List<SourceTable> tables, List<Problem> problems) {}

  /**
   * What a run starts from.
   *
   * @param known the plans of the lake's tables that are still selected
   * @param fatal the problems that stop the whole run, and not just one table
   */
  record Findings(
      Report report, Source.Survey survey, List<TablePlan> known, List<Problem> fatal) {}

  private Preflight(PipelineSettings settings) {
    this.settings = settings;
  }

  public static Report check(PipelineSettings settings, Source source) {
    if (!Lake.exists(settings.lake())) {
      return inspect(settings, source, null, null, List.of()).report();
    }
    try (Lake lake = Lake.open(settings.lake())) {
      Checkpoint checkpoint = new CheckpointTable(lake).stored();
      List<BronzeTable> tables = BronzeTable.openAll(lake, settings.lake().bronze());
      return inspect(settings, source, lake, checkpoint, tables).report();
    }
  }

  static Findings inspect(
      PipelineSettings settings,
      Source source,
      @Nullable Lake lake,
      @Nullable Checkpoint checkpoint,
      List<BronzeTable> bronze) {
    Preflight preflight = new Preflight(settings);
    List<Problem> problems = preflight.problems;
    problems.addAll(folderProblems(settings));
    preflight.checkNamespaces(checkpoint);
    Planner planner = new Planner(settings, source, lake);
    Set<TableName> atSource = ConcurrentHashMap.newKeySet();
    Source.Survey survey =
        source.survey(
            checkpoint == null ? null : checkpoint.lakeId(),
            table -> {
              if (planner.selection().isInReach(table)
                  || settings.tables().containsKey(table.toString())) {
                atSource.add(table);
              }
              return planner.selection().test(table);
            });
    List<TableDefinition> known = bronze.stream().map(BronzeTable::definition).toList();
    List<BronzeState> states = bronze.stream().map(BronzeTable::state).toList();
    Planner.Plans kept = planner.planKnown(states, survey);
    List<Problem> doubts = new ArrayList<>();
    if (survey.problems().stream().noneMatch(each -> each.blocks() && each.table() == null)) {
      preflight.checkSameSource(source, checkpoint);
      known.forEach(definition -> atSource.add(definition.source().name()));
      preflight.checkNames(atSource, survey);
      problems.addAll(kept.problems());
      Set<TableName> followed = new HashSet<>();
      kept.tables().forEach(plan -> followed.add(plan.definition().source().name()));
      kept.problems().forEach(problem -> followed.add(problem.table()));
      List<String> names = known.stream().map(TableDefinition::name).toList();
      Planner.Plans fresh = planner.planNew(survey, followed, names);
      problems.addAll(fresh.problems());

      doubts.addAll(planner.withoutDoubtful(fresh.tables(), states, source).problems());
    }
    List<Problem> fatal = new ArrayList<>();
    // In a lake that is running well, a new table with a fault must not hold up the others.
    survey.problems().stream()
        .filter(each -> each.blocks() && (each.table() == null || known.isEmpty()))
        .forEach(fatal::add);
    problems.stream().filter(Problem::blocks).forEach(fatal::add);
    problems.addAll(0, survey.problems());
    problems.addAll(doubts);
    return new Findings(new Report(survey.tables(), problems), survey, kept.tables(), fatal);
  }

  static void refuse(List<Problem> problems) {
    if (!problems.isEmpty()) {
      throw new LaketailException(
          LaketailException.Kind.SETUP,
          problems.stream().map(Problem::describe).collect(Collectors.joining("\n")));
    }
  }

  static List<Problem> folderProblems(PipelineSettings settings) {
    List<Problem> problems = new ArrayList<>();
    checkWritable(settings.lake().path(), "the lake", "--lake or lake.path", problems);
    checkWritable(settings.state(), "the local state", "the setting `state`", problems);
    return problems;
  }

  private static void checkWritable(Path folder, String what, String how, List<Problem> problems) {
    Path existing = folder.toAbsolutePath();
    while (existing.getParent() != null && !Files.exists(existing, LinkOption.NOFOLLOW_LINKS)) {
      existing = existing.getParent();
    }
    String fault = null;
    if (!Files.isDirectory(existing)) {
      fault = "is not a folder";
    } else if (!Files.isWritable(existing)) {
      fault = "is not writable for this user";
    } else if (existing.toFile().getUsableSpace() == 0) {
      fault = "has no space for files";
    }
    if (fault != null) {
      problems.add(
          Problem.error(
              null,
              "laketail cannot write %s to %s, because %s %s."
                  .formatted(what, folder, existing, fault),
              "Fix that, or name another folder with " + how + "."));
    }
  }

  private void checkNamespaces(@Nullable Checkpoint checkpoint) {
    List<String> namespaces = CheckpointTable.namespaces(settings.lake());
    Set<String> distinct = new HashSet<>(Set.of(CheckpointTable.NAMESPACE));
    if (!namespaces.stream().allMatch(name -> LakeNames.isPortable(name) && distinct.add(name))) {
      problems.add(
          Problem.error(
              null,
              "The namespaces " + String.join(", ", namespaces) + " cannot be used.",
              "Give lake.namespaces three different names of letters, digits and _, other than "
                  + CheckpointTable.NAMESPACE
                  + "."));
    } else if (checkpoint != null && !checkpoint.namespaces().equals(namespaces)) {
      problems.add(
          Problem.error(
              null,
              "This lake's namespaces are " + String.join(", ", checkpoint.namespaces()) + ".",
              "Set lake.namespaces to them, or start another lake with --lake."));
    }
  }

  /** A mistyped URL would otherwise look like a lost log, and pause every table. */
  private void checkSameSource(Source source, @Nullable Checkpoint checkpoint) {
    if (checkpoint != null
        && checkpoint.position() != null
        && !checkpoint.source().equals(source.describe())
        && !source.isSourceOf(checkpoint.lakeId(), checkpoint.position())) {
      problems.add(
          Problem.error(
              null,
              "The lake in %s follows %s, and %s is another database."
                  .formatted(settings.lake().path(), checkpoint.source(), source.describe()),
              "Correct the URL, or start another lake with --lake."));
    }
  }

  /** A mistyped name could leave a table or a column unprotected. */
  private void checkNames(Set<TableName> tables, Source.Survey survey) {
    for (String name : settings.tables().keySet()) {
      if (tables.stream().noneMatch(table -> Selection.names(name, table))) {
        problems.add(unknownTable(name, "`tables`"));
      }
    }
    for (String pattern : settings.include()) {
      if (!pattern.contains("*") && tables.stream().noneMatch(Selection.matcher(pattern))) {
        problems.add(unknownTable(pattern, "the tables to include"));
      }
    }
    for (String pattern : settings.exclude()) {
      if (!pattern.contains("*") && tables.stream().noneMatch(Selection.matcher(pattern))) {
        Problem unknown = unknownTable(pattern, "source.exclude");
        problems.add(Problem.warning(null, unknown.message(), unknown.remedy()));
      }
    }
    if (survey.tables().isEmpty() && problems.isEmpty()) {
      problems.add(
          Problem.warning(
              null, "No table of the source is selected.", "New tables are picked up by `run`."));
    }
  }

  private static Problem unknownTable(String name, String setting) {
    return Problem.error(
        null,
        "The source has no table %s, which is named in %s.".formatted(name, setting),
        "Write it as the source spells it, alone or as schema.table.");
  }
}
