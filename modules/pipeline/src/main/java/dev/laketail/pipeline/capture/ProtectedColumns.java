package dev.laketail.pipeline.capture;

import dev.laketail.core.Problem;
import dev.laketail.core.TableName;
import dev.laketail.core.ValueType;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeState.Link;
import dev.laketail.pipeline.schema.Column;
import dev.laketail.pipeline.schema.Layout;
import dev.laketail.pipeline.schema.SchemaVersion;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The settings protect columns by name, and a rename at the source must not undo that. */
public final class ProtectedColumns {
  private ProtectedColumns() {}

  /** Whether the table has protected columns that may go by other names than its state knows. */
  public static boolean haveMoved(BronzeState state, Source source) {
    return state.layout().protectsAny()
        && (state.shape().link() != Link.FOLLOWED
            || !source
                .withMovedColumns(Map.of(state.table(), state.shape().signature()))
                .isEmpty());
  }

  /** Whether a table has a column that another protects, or has just the same types. */
  public static boolean mayBeIn(SourceTable candidate, Layout known) {
    List<ValueType> types = candidate.columns().stream().map(SourceColumn::type).toList();
    return types.equals(known.live().stream().map(column -> column.source().type()).toList())
        || known.live().stream()
            .filter(Column::isProtected)
            .anyMatch(column -> !Collections.disjoint(column.names(), names(candidate.columns())));
  }

  /**
   * Whether a table has every column of another, as a detached partition, an inheriting table and a
   * copy do. The catalog keeps no trace of where the first and the last came from.
   */
  public static boolean mayStemFrom(SourceTable candidate, List<SourceColumn> origin) {
    return !origin.isEmpty() && names(candidate.columns()).containsAll(names(origin));
  }

  /** Returns each set of columns that a table has had, as a copy may be of any of them. */
  public static List<List<SourceColumn>> shapesOf(BronzeState state) {
    List<SchemaVersion> versions = state.shape().versions();
    return IntStream.rangeClosed(0, versions.size())
        .mapToObj(count -> Layout.of(state.definition(), versions.subList(0, count)))
        .map(layout -> layout.live().stream().map(Column::source).toList())
        .toList();
  }

  public static Problem doubt(TableName table, String origins) {
    return Problem.error(
        table,
        "%s may hold the protected columns of %s under a new name.".formatted(table, origins),
        "Give it an entry under `tables`, with its `exclude`, `columns` or `hash`, or {} for none.");
  }

  /** Whether what has replaced a table may be a protected one, or a copy of it. */
  static boolean mayHaveReplaced(
      SourceTable replacement, Layout replaced, BronzeState other, Source source) {
    Layout known = other.layout();
    if (!known.protectsAny()) {
      return false;
    }
    return shapesOf(other).stream()
            .filter(origin -> !origin.stream().allMatch(each -> replaced.find(each.name()) != null))
            .anyMatch(origin -> mayStemFrom(replacement, origin))
        || (mayBeIn(replacement, known) && haveMoved(other, source));
  }

  /**
   * Whether a protected table has left its name just as one like it takes the place of a table that
   * captures those columns in clear. That table's settings were written for its former rows.
   */
  static boolean mayHaveSwapped(
      SourceTable replacement, Layout replaced, BronzeState other, Source source) {
    List<Column> origin = other.layout().live();
    return origin.stream()
            .filter(Column::isProtected)
            .map(column -> replaced.find(column.source().name()))
            .anyMatch(own -> own != null && !own.isProtected())
        && mayStemFrom(replacement, origin.stream().map(Column::source).toList())
        && haveMoved(other, source);
  }

  private static List<String> names(List<SourceColumn> columns) {
    return columns.stream().map(SourceColumn::name).toList();
  }
}
