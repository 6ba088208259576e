package dev.laketail.pipeline.schema;

import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What is fixed when a table enters the lake: the first version of its schema, and more.
 *
 * @param id tells this table from an earlier one of the same name
 * @param aliased whether the settings gave it its name
 * @param protection what the settings asked for when it last ran, which holds for new columns
 * @param exactCopy whether its first snapshot is one exact read, and not chunks mended by the log
 * @param columns those that are captured
 */
public record TableDefinition(
    String id,
    SourceTable source,
    String name,
    boolean aliased,
    Protection protection,
    boolean exactCopy,
    List<LakeColumn> columns) {

  public static List<LakeColumn> captured(SourceTable source, Protection protection) {
    List<SourceColumn> kept =
        source.columns().stream().filter(column -> protection.captures(column.name())).toList();
    List<String> names =
        LakeNames.forColumns(kept.stream().map(SourceColumn::name).toList(), List.of());
    return IntStream.range(0, kept.size())
        .mapToObj(
            i ->
                new LakeColumn(
                    kept.get(i), names.get(i), protection.hash().contains(kept.get(i).name())))
        .toList();
  }

  public TableDefinition with(Protection next) {
    return new TableDefinition(id, source, name, aliased, next, exactCopy, columns);
  }
}
