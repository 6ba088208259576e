package dev.laketail.mysql.catalog;

import dev.laketail.core.TableName;
import dev.laketail.mysql.value.ColumnType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Changes of a parent or a more distant ancestor that make InnoDB change a table's rows without
 * logging them.
 *
 * @param onUpdateOf the numbers of the ancestor's columns, or {@link #ANY_COLUMN}
 * @param through the table's own parent on the way, or null if that is the ancestor
 * @param columns the table's columns that refer to its parent; none if it is not known which of the
 *     ancestor's they match
 * @param referenced the number of the parent's column for each of them
 * @param fractional the ancestor's columns with digits of a second, which a table map may not show
 */
public record Cascade(
    TableName ancestor,
    boolean onDelete,
    List<Integer> onUpdateOf,
    @Nullable TableName through,
    List<String> columns,
    List<Integer> referenced,
    Map<Integer, ColumnType> fractional) {
  public static final int ANY_COLUMN = -1;

  /** Stands for all that a table's deletes and updates may do. */
  public static Cascade ofAnyChange(TableName ancestor) {
    return new Cascade(ancestor, true, List.of(ANY_COLUMN), null, List.of(), List.of(), Map.of());
  }
}
