package dev.laketail.pipeline.capture;

import dev.laketail.core.ValueType;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.Protection;
import dev.laketail.pipeline.bronze.TableDefinition;
import java.util.List;
import java.util.Map;

/** The settings protect columns by name, and a rename at the source must not undo that. */
public final class ProtectedColumns {
  private ProtectedColumns() {}

  /** Whether the table has protected columns that may now go by other names. */
  public static boolean haveMoved(BronzeState state, Source source) {
    TableDefinition table = state.definition();
    return table.protection().protectsAny()
        && (state.shape().withheld()
            || !source
                .withMovedColumns(Map.of(table.source().name(), state.shape().signature()))
                .isEmpty());
  }

  /** Whether a table has a column that another protects, or has just the same types. */
  public static boolean mayBeIn(SourceTable candidate, TableDefinition known) {
    Protection protection = known.protection();
    List<String> names = names(candidate);
    return types(candidate).equals(types(known.source()))
        || known.source().columns().stream()
            .map(SourceColumn::name)
            .filter(name -> !protection.captures(name) || protection.hash().contains(name))
            .anyMatch(names::contains);
  }

  /**
   * Whether a table has every column of another, as a detached partition, an inheriting table and a
   * copy do. The catalog keeps no trace of where the first and the last came from.
   */
  public static boolean mayStemFrom(SourceTable candidate, SourceTable origin) {
    return !origin.columns().isEmpty() && names(candidate).containsAll(names(origin));
  }

  private static List<String> names(SourceTable table) {
    return table.columns().stream().map(SourceColumn::name).toList();
  }

  private static List<ValueType> types(SourceTable table) {
    return table.columns().stream().map(SourceColumn::type).toList();
  }
}
