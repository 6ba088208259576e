package dev.laketail.mysql.catalog;

import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Reference;
import dev.laketail.mysql.client.Failures;
import dev.laketail.mysql.client.Row;
import dev.laketail.mysql.client.Session;
import dev.laketail.mysql.client.Sql;
import dev.laketail.mysql.value.ColumnType;
import dev.laketail.mysql.value.Labels;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads tables from information_schema, with a few queries for each database. */
public final class Catalog {
  private static final Set<String> SYSTEM =
      Set.of("mysql", "sys", "information_schema", "performance_schema");

  private Catalog() {}

  /** Lists the users' tables and views in every database that this user can see. */
  static List<TableName> names(Session session) {
    return session
        .query(
            "SELECT table_schema, table_name FROM information_schema.tables WHERE table_schema NOT IN "
                + list(SYSTEM))
        .stream()
        .map(Catalog::nameOf)
        .sorted(Comparator.comparing(TableName::schema).thenComparing(TableName::name))
        .toList();
  }

  /** Returns those that are tables, in the order given. */
  public static Map<TableName, Table> read(Session session, Collection<TableName> names) {
    Map<TableName, Table> tables = readWithoutCascades(session, names);
    Cascades cascades = new Cascades(session, tables);
    tables.replaceAll((name, table) -> cascades.addTo(table));
    return tables;
  }

  public static Map<TableName, Table> readWithoutCascades(
      Session session, Collection<TableName> names) {
    Map<TableName, List<Row>> described =
        rowsOf(session, "tables", "table_type, engine, table_rows, data_length", "", names);
    Map<TableName, List<Row>> columns =
        rowsOf(
            session,
            "columns",
            "column_name, column_type, character_set_name, is_nullable, extra,"
                + " generation_expression, column_key, privileges, ordinal_position",
            "",
            names);
    Map<TableName, Table> tables = new LinkedHashMap<>();
    for (TableName name : names) {
      List<Row> found = described.get(name);
      if (found != null
          && found.get(0).text(2).matches("BASE TABLE|SYSTEM VERSIONED")
          && columns.containsKey(name)) {
        tables.put(name, tableOf(session, name, found.get(0), columns.get(name)));
      }
    }
    return tables;
  }

  /** Returns the foreign keys by which a table's changes reach others without being logged. */
  public static List<Reference> referencesTo(Session session, TableName parent) {
    String sql =
        "SELECT table_schema, table_name FROM information_schema.key_column_usage WHERE referenced_table_schema = %s AND referenced_table_name = %s"
            .formatted(Sql.literal(parent.schema()), Sql.literal(parent.name()));
    session.takeLong(); // MariaDB opens every table for this.
    List<TableName> children = session.query(sql).stream().map(Catalog::nameOf).distinct().toList();
    Set<TableName> family = new HashSet<>(children);
    family.add(parent);
    return new Cascades(session, readWithoutCascades(session, family)).to(parent, children);
  }

  /** Returns a text that changes whenever a table's key comes to sort in another way. */
  public static String keyOrder(Session session, TableName table) {
    return rowsOf(
            session,
            "columns",
            "column_name, column_type, collation_name",
            "AND column_key = 'PRI'",
            List.of(table))
        .getOrDefault(table, List.of())
        .stream()
        .map(row -> row.text(2) + " " + row.text(3) + " " + row.textOrNull(4))
        .sorted()
        .collect(Collectors.joining(","));
  }

  /**
   * Keeps DDL from finishing on a table, if there is one, until the session's transaction ends. All
   * that has finished is then both in the catalog and in the binlog.
   *
   * @return false if another session has it locked
   */
  public static boolean hold(Session session, TableName table) {
    try {
      session.query("SELECT 1 FROM " + Sql.name(table) + " LIMIT 0");
    } catch (LaketailException e) {
      if (Failures.isLockTimeout(e)) {
        return false;
      }
      if (!Failures.isOutOfReach(e)) {
        throw e;
      }
    }
    return true;
  }

  /** Returns a view's rows for each table; their first two fields are its name. */
  static Map<TableName, List<Row>> rowsOf(
      Session session, String view, String fields, String condition, Collection<TableName> tables) {
    Map<TableName, List<Row>> rows = new HashMap<>();
    Map<String, Set<String>> bySchema = new HashMap<>();
    tables.forEach(
        table ->
            bySchema.computeIfAbsent(table.schema(), any -> new HashSet<>()).add(table.name()));
    bySchema.forEach(
        (schema, names) -> {
          // MariaDB opens every table of the database unless it is given one name with "=". It
          // makes one name of a list in which they differ only in case, so this has another.
          String wanted =
              names.size() == 1
                  ? "= " + list(names)
                  : "IN " + list(Stream.concat(Stream.of(""), names.stream()).toList());
          String sql =
              "SELECT table_schema, table_name, %s FROM information_schema.%s WHERE table_schema = %s AND table_name %s %s"
                  .formatted(fields, view, Sql.literal(schema), wanted, condition);
          for (Row row : session.query(sql)) {
            // The comparison may ignore case, where the tables do not.
            if (row.text(0).equals(schema)) {
              rows.computeIfAbsent(nameOf(row), any -> new ArrayList<>()).add(row);
            }
          }
        });
    return rows;
  }

  private static Table tableOf(Session session, TableName name, Row table, List<Row> rows) {
    rows.sort(Comparator.comparingLong(row -> row.number(10)));
    List<Column> columns = new ArrayList<>();
    List<String> key = new ArrayList<>();
    // Unless they are declared, a row's start and end follow the other columns.
    int rowEnd = table.text(2).equals("SYSTEM VERSIONED") ? rows.size() + 1 : -1;
    boolean readable = true;
    for (Row row : rows) {
      String expression = Objects.requireNonNullElse(row.textOrNull(7), "");
      if (expression.equals("ROW END")) {
        rowEnd = columns.size();
      } else if (row.text(8).equals("PRI")) {
        key.add(row.text(2));
      }
      columns.add(
          new Column(
              row.text(2),
              Labels.restored(
                  session, name, row.text(2), new ColumnType(row.text(3), row.textOrNull(4))),
              row.text(5).equals("YES"),
              row.text(6).contains("auto_increment") ? "auto_increment" : expression,
              false));
      readable &= row.text(9).contains("select") && row.number(10) == columns.size();
    }
    return new Table(
        name,
        Objects.requireNonNullElse(table.textOrNull(3), "unknown"),
        readable,
        table.textOrNull(4) == null ? 0 : table.number(4),
        table.textOrNull(5) == null ? 0 : table.number(5),
        new Signature(columns, key, rowEnd, List.of(), 0));
  }

  private static TableName nameOf(Row row) {
    return new TableName(row.text(0), row.text(1));
  }

  private static String list(Collection<String> texts) {
    return texts.stream().map(Sql::literal).collect(Collectors.joining(",", "(", ")"));
  }
}
