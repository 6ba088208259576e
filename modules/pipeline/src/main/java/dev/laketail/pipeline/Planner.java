package dev.laketail.pipeline;

import dev.laketail.core.Problem;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import dev.laketail.lake.Lake;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.capture.ProtectedColumns;
import dev.laketail.pipeline.derive.DerivedTables;
import dev.laketail.pipeline.schema.LakeNames;
import dev.laketail.pipeline.schema.TableDefinition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Matches the source's tables, the lake's tables and the settings. Changes nothing. */
final class Planner {
  private final PipelineSettings settings;
  private final Selection selection;
  private final @Nullable Lake lake;

  /** The tables that can be followed, and what the settings get wrong about others. */
  record Plans(List<TablePlan> tables, List<Problem> problems) {}

  /** A table with protected columns. */
  private record Origin(TableName table, List<SourceColumn> columns) {}

  Planner(PipelineSettings settings, Source source, @Nullable Lake lake) {
    this.settings = settings;
    this.selection = new Selection(settings, source);
    this.lake = lake;
  }

  Selection selection() {
    return selection;
  }

  /** Plans the lake's tables that the settings still ask for. */
  Plans planKnown(Collection<BronzeState> known, Source.Survey survey) {
    Map<TableName, SourceTable> present = new HashMap<>();
    survey.tables().forEach(table -> present.put(table.name(), table));
    Plans plans = new Plans(new ArrayList<>(), new ArrayList<>());
    Set<TableName> planned = new HashSet<>();
    for (BronzeState state : known) {
      TableDefinition definition = state.definition();
      TableName table = definition.source().name();
      TableSettings own = settingsOf(table);
      boolean wanted =
          own.lakeName() == null ? !definition.aliased() : own.lakeName().equals(definition.name());
      if (selection.test(table) && wanted && planned.add(table)) {
        try {
          requireOneEntry(table);
          plans.tables().add(TablePlan.ofKnown(state, own, settings.hashKey(), present.get(table)));
        } catch (Refusal e) {
          plans.problems().add(e.problem());
        }
      }
    }
    return plans;
  }

  /** Plans the surveyed tables that are not followed yet and that the source has no fault with. */
  Plans planNew(Source.Survey survey, Set<TableName> followed, Collection<String> usedNames) {
    Set<TableName> blocked =
        survey.problems().stream()
            .filter(Problem::blocks)
            .map(Problem::table)
            .collect(Collectors.toSet());
    List<SourceTable> tables =
        survey.tables().stream()
            .filter(table -> !followed.contains(table.name()) && !blocked.contains(table.name()))
            .toList();
    Plans plans = new Plans(new ArrayList<>(), new ArrayList<>());
    if (tables.isEmpty()) {
      return plans;
    }
    List<String> reserved = new ArrayList<>(usedNames);
    settings.tables().values().stream()
        .filter(own -> own.lakeName() != null)
        .forEach(own -> reserved.add(own.lakeName()));
    // The default schema comes first, so that its tables keep their names.
    List<SourceTable> ordered =
        tables.stream().sorted(Comparator.comparing(table -> !table.inDefaultSchema())).toList();
    List<String> defaults =
        LakeNames.forTables(ordered.stream().map(Planner::defaultName).toList(), reserved);
    Set<String> taken = takenNames(usedNames);
    for (int i = 0; i < ordered.size(); i++) {
      SourceTable table = ordered.get(i);
      TableSettings own = settingsOf(table.name());
      String name = own.lakeName() == null ? defaults.get(i) : own.lakeName();
      try {
        requireOneEntry(table.name());
        requireFree(table.name(), name, taken);
        plans.tables().add(TablePlan.ofNew(table, name, own, settings.hashKey()));
      } catch (Refusal e) {
        plans.problems().add(e.problem());
      }
    }
    return plans;
  }

  /**
   * Holds back the new tables that have no settings of their own and may hold another table's
   * protected values.
   */
  Plans withoutDoubtful(List<TablePlan> plans, List<BronzeState> known, Source source) {
    if (plans.stream().allMatch(plan -> hasEntry(plan.table()))) {
      return new Plans(plans, List.of());
    }
    List<Origin> origins = new ArrayList<>();
    List<BronzeState> moved = new ArrayList<>();
    if (settings.tables().values().stream().anyMatch(Planner::protects)) {
      source
          .tables(this::isProtected)
          .forEach(table -> origins.add(new Origin(table.name(), table.columns())));
    }
    for (BronzeState state : known) {
      if (state.layout().protectsAny()) {
        ProtectedColumns.shapesOf(state)
            .forEach(columns -> origins.add(new Origin(state.table(), columns)));
      }
      if (ProtectedColumns.haveMoved(state, source)) {
        moved.add(state);
      }
    }
    Plans sorted = new Plans(new ArrayList<>(), new ArrayList<>());
    for (TablePlan plan : plans) {
      doubtAbout(plan.definition().source(), origins, moved)
          .ifPresentOrElse(sorted.problems()::add, () -> sorted.tables().add(plan));
    }
    return sorted;
  }

  private Optional<Problem> doubtAbout(
      SourceTable table, List<Origin> origins, List<BronzeState> moved) {
    List<String> alike =
        Stream.concat(
                origins.stream()
                    .filter(origin -> ProtectedColumns.mayStemFrom(table, origin.columns()))
                    .map(Origin::table),
                moved.stream()
                    .filter(known -> ProtectedColumns.mayBeIn(table, known.layout()))
                    .map(BronzeState::table))
            .map(TableName::toString)
            .distinct()
            .sorted()
            .toList();
    if (alike.isEmpty() || hasEntry(table.name())) {
      return Optional.empty();
    }
    return Optional.of(ProtectedColumns.doubt(table.name(), String.join(" or ", alike)));
  }

  private boolean hasEntry(TableName table) {
    return settings.tables().keySet().stream().anyMatch(name -> Selection.names(name, table));
  }

  /** The entry with the schema replaces the one without, which must not undo a protection. */
  private void requireOneEntry(TableName table) {
    if (settings.tables().containsKey(table.toString())
        && protects(settings.tables().getOrDefault(table.name(), TableSettings.DEFAULT))) {
      throw new Refusal(
          table,
          "has two entries under `tables`, and the protection in `%s` would be ignored."
              .formatted(table.name()),
          "Merge them, or write each entry with its schema.");
    }
  }

  private boolean isProtected(TableName table) {
    return (selection.isInReach(table) || settings.tables().containsKey(table.toString()))
        && protects(settingsOf(table));
  }

  private static boolean protects(TableSettings own) {
    return !own.columns().isEmpty() || !own.exclude().isEmpty() || !own.hash().isEmpty();
  }

  private TableSettings settingsOf(TableName table) {
    return TableSettings.of(table, settings.tables());
  }

  private static String defaultName(SourceTable table) {
    TableName name = table.name();
    return table.inDefaultSchema() ? name.name() : name.schema() + "_" + name.name();
  }

  /** A silver or history table without its bronze may be all that is left of something. */
  private Set<String> takenNames(Collection<String> usedNames) {
    List<String> names = new ArrayList<>(usedNames);
    if (lake != null) {
      names.addAll(lake.tableNames(settings.lake().bronze()));
      names.addAll(lake.tableNames(settings.lake().silver()));
      String suffix = DerivedTables.historyName("");
      lake.tableNames(settings.lake().gold()).stream()
          .filter(name -> name.endsWith(suffix))
          .forEach(name -> names.add(name.substring(0, name.length() - suffix.length())));
    }
    return names.stream()
        .map(name -> name.toLowerCase(Locale.ROOT))
        .collect(Collectors.toCollection(HashSet::new));
  }

  private static void requireFree(TableName table, String name, Set<String> taken) {
    String cause = "cannot be named " + name + " in the lake";
    if (!LakeNames.isPortable(name)) {
      throw new Refusal(table, cause + ".", "Use at most 128 letters, digits and _ in `as`.");
    }
    if (!taken.add(name.toLowerCase(Locale.ROOT))) {
      throw new Refusal(table, cause + ", which has such a table.", "Choose another with `as`.");
    }
  }
}
