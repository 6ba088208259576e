package dev.laketail.mysql.catalog;

import dev.laketail.core.TableName;
import java.util.List;

/**
 * Changes of a parent table that make InnoDB change another table's rows without logging them.
 *
 * @param onUpdateOf the numbers of the parent's columns, or {@link #ANY_COLUMN}
 */
public record Cascade(TableName parent, boolean onDelete, List<Integer> onUpdateOf) {
  public static final int ANY_COLUMN = -1;
}
