package dev.laketail.core.source;

import java.util.HashMap;
import java.util.Map;

/**
 * A table's columns and key from some place in the log on. It may equal the last.
 *
 * @param formerNames for each column that the last definition had too, its name there. Any other
 *     column is new, whatever its name
 * @param traced false if columns were matched only by their names, as those of a table that has
 *     replaced another are
 */
public record Definition(SourceTable table, Map<String, String> formerNames, boolean traced) {

  /** Takes each column for the earlier one of the same name, if there was one. */
  public static Definition byName(SourceTable table) {
    Map<String, String> same = new HashMap<>();
    table.columns().forEach(column -> same.put(column.name(), column.name()));
    return new Definition(table, same, false);
  }
}
