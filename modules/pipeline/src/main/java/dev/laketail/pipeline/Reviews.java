package dev.laketail.pipeline;

import dev.laketail.core.LaketailException;
import dev.laketail.core.Stamp;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import dev.laketail.lake.Lake;
import dev.laketail.lake.LakeSettings;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.schema.Edit;
import dev.laketail.pipeline.schema.Registry;
import dev.laketail.pipeline.schema.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Gives verdicts on a table's schema changes, and lists them. */
public final class Reviews {
  private Reviews() {}

  /** Returns every version of every table's schema, whether or not a run is active. */
  public static List<SchemaChange> list(LakeSettings settings, List<String> tables) {
    try (Lake lake = Lake.open(settings)) {
      List<BronzeTable> bronze =
          BronzeTable.openAll(lake, new CheckpointTable(lake).current().namespaces().get(0));
      return Requests.select(bronze, Function.identity(), tables).stream()
          .flatMap(table -> all(table.state()).stream())
          .toList();
    }
  }

  static List<SchemaChange> waiting(BronzeState state) {
    return state.shape().versions().isEmpty()
        ? List.of()
        : all(state).stream().filter(change -> change.verdict() == Verdict.WAITING).toList();
  }

  /** Stores a request's verdicts, and returns the changes that got one. */
  static List<SchemaChange> decide(BronzeTable table, Request request) {
    BronzeState state = table.state();
    Registry registry = state.registry();
    boolean approves = request.kind() == Request.Kind.APPROVE;
    for (String column : request.columns()) {
      if ((approves ? registry.toApprove(List.of(column)) : registry.toReject(List.of(column)))
          .isEmpty()) {
        throw new LaketailException(
            LaketailException.Kind.SETUP,
            (approves
                        ? "No change of a column %s of %s waits for a verdict."
                        : "No new column %s of %s waits for a verdict, and only those can be rejected.")
                    .formatted(column, state.table())
                + " `laketail schema list` shows what does.");
      }
    }
    List<Registry.Entry> entries =
        approves ? registry.toApprove(request.columns()) : registry.toReject(request.columns());
    Verdict verdict = approves ? Verdict.APPROVED : Verdict.REJECTED;
    if (!entries.isEmpty()) {
      table.commit(current -> current.withVerdict(entries, verdict));
    }
    return entries.stream().map(entry -> describe(state, entry, verdict)).toList();
  }

  /** Approves what has waited from before the settings said to apply changes. */
  static void approveWaiting(BronzeTable table) {
    decide(table, new Request(Request.Kind.APPROVE, List.of(), List.of(), Map.of()));
  }

  private static List<SchemaChange> all(BronzeState state) {
    SourceTable first = state.definition().source();
    String columns =
        first.columns().stream()
            .map(column -> column.name() + " " + column.type())
            .collect(Collectors.joining(", "));
    Stamp entered = state.entered();
    List<SchemaChange> changes = new ArrayList<>();
    changes.add(
        new SchemaChange(
            state.table(),
            state.definition().name(),
            1,
            entered.micros(),
            entered.order(),
            entered.position(),
            Edit.Kind.CREATE,
            "",
            columns,
            Verdict.APPROVED));
    state
        .registry()
        .entries()
        .forEach(entry -> changes.add(describe(state, entry, entry.verdict())));
    return changes;
  }

  private static SchemaChange describe(BronzeState state, Registry.Entry entry, Verdict verdict) {
    SourceColumn column = entry.edit().source();
    return new SchemaChange(
        state.table(),
        state.definition().name(),
        entry.version(),
        entry.at().micros(),
        entry.at().place().order(),
        entry.at().position(),
        entry.edit().kind(),
        column == null ? "" : column.name(),
        entry.description(),
        verdict);
  }
}
