package dev.laketail.mysql.catalog;

import dev.laketail.core.Json;
import dev.laketail.core.TableName;
import dev.laketail.core.source.SourceTable;
import java.util.List;

/**
 * All that it takes to read a table's row events, which name no columns on a stock server. The lake
 * stores it with the table's position.
 *
 * @param columns none if they are unknown
 * @param rowEnd the number of the logged column that tells a system-versioned table's current rows
 *     from its old ones, or -1
 * @param since an order from which on each name has stood for the column that it does here
 */
public record Signature(
    List<Column> columns, List<String> key, int rowEnd, List<Cascade> cascades, long since) {
  public static final Signature UNKNOWN = new Signature(List.of(), List.of(), -1, List.of(), 0);

  public static Signature parse(String text) {
    return Json.read(text, Signature.class);
  }

  public String format() {
    return Json.write(this);
  }

  public boolean hasColumns() {
    return !columns.isEmpty();
  }

  public List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
  }

  public Signature withCascades(List<Cascade> next) {
    return new Signature(columns, key, rowEnd, next, since);
  }

  public Signature withSince(long order) {
    return new Signature(columns, key, rowEnd, cascades, order);
  }

  public SourceTable describe(TableName name, boolean inDefaultSchema, long rows) {
    return new SourceTable(
        name,
        inDefaultSchema,
        columns.stream().map(Column::describe).toList(),
        key,
        key,
        columns.stream().filter(column -> !column.inLog()).map(Column::name).toList(),
        rows);
  }

  /** Whether this can be an expected table: no column is elsewhere, or has less room. */
  public boolean bearsOut(Signature expected) {
    if (columns.size() != expected.columns.size() || rowEnd != expected.rowEnd) {
      return false;
    }
    for (int i = 0; i < columns.size(); i++) {
      Column found = columns.get(i);
      Column column = expected.columns.get(i);
      if (!found.name().equalsIgnoreCase(column.name())
          || !(column.stated() || found.type().holdsAllOf(column.type()))) {
        return false;
      }
    }
    return true;
  }
}
