package dev.laketail.pipeline.bronze;

import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import java.util.ArrayList;
import java.util.List;

/**
 * What is fixed when a table enters the lake.
 *
 * @param id tells this table from an earlier one of the same name
 * @param aliased whether the settings gave it its name
 * @param exactCopy whether its first snapshot is one exact read, and not chunks mended by the log
 * @param columns the source's columns in silver and history, and the first ones in bronze
 */
public record TableDefinition(
    String id,
    SourceTable source,
    String name,
    boolean aliased,
    Protection protection,
    boolean exactCopy,
    List<LakeColumn> columns) {

  /** Returns the columns that the log gives for the table as it was when it entered. */
  public List<SourceColumn> loggedColumns() {
    return source.columns().stream()
        .filter(column -> !source.unlogged().contains(column.name()))
        .toList();
  }

  /** Returns the columns that must be added to {@code known} to capture rows of these. */
  public static List<LakeColumn> newColumns(
      List<LakeColumn> known, List<SourceColumn> incoming, Protection protection) {
    List<SourceColumn> present = known.stream().map(LakeColumn::source).toList();
    List<SourceColumn> missing =
        incoming.stream()
            .filter(column -> protection.captures(column.name()) && !present.contains(column))
            .toList();
    List<String> names =
        LakeNames.forColumns(
            missing.stream().map(SourceColumn::name).toList(),
            known.stream().map(LakeColumn::name).toList());
    List<LakeColumn> added = new ArrayList<>();
    for (int i = 0; i < missing.size(); i++) {
      SourceColumn column = missing.get(i);
      added.add(new LakeColumn(column, names.get(i), protection.hash().contains(column.name())));
    }
    return added;
  }
}
