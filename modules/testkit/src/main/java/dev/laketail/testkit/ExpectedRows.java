package dev.laketail.testkit;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows that a lake should hold for a PostgreSQL table. */
record ExpectedRows(Database database, String table, List<String> columns) implements RowScan {
  private static final int FETCH_ROWS = 10_000;

  private static final String OUTPUT_SETTINGS =
      """
      SET TimeZone = UTC; SET IntervalStyle = iso_8601; SET extra_float_digits = 1;
      SET bytea_output = hex; SET quote_all_identifiers = off; SET search_path = ''; SET jit = off
      """;

  private static final String DESCRIBE_TABLE =
      """
      SELECT attname, atttypid, atttypmod, (pg_identify_object('pg_class'::regclass, attrelid, 0)).identity
      FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped
      ORDER BY attnum
      """;

  @Override
  public void forEachRow(Consumer<List<@Nullable String>> sink) {
    Unchecked.run(
        () -> {
          try (Connection connection = database.connect();
              Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            List<ExpectedColumn> selected = new ArrayList<>();
            String query = plan(connection, selected);
            statement.execute(OUTPUT_SETTINGS);
            statement.setFetchSize(FETCH_ROWS);
            for (ResultSet result = statement.executeQuery(query); result.next(); ) {
              List<@Nullable String> row = new ArrayList<>(selected.size());
              for (ExpectedColumn column : selected) {
                row.add(Canonical.text(column.read(result, row.size() + 1)));
              }
              sink.accept(row);
            }
          }
        });
  }

  /** Returns the query, and adds its columns to {@code selected}. */
  private String plan(Connection connection, List<ExpectedColumn> selected) throws SQLException {
    String only = table.startsWith("ONLY ") ? "ONLY " : "";
    String qualifiedName = "";
    Map<String, ExpectedColumn> all = new LinkedHashMap<>();
    try (PreparedStatement query = connection.prepareStatement(DESCRIBE_TABLE)) {
      query.setString(1, table.substring(only.length()));
      for (ResultSet found = query.executeQuery(); found.next(); ) {
        all.put(
            found.getString(1), ExpectedColumn.of(connection, found.getLong(2), found.getInt(3)));
        qualifiedName = found.getString(4);
      }
    }
    StringJoiner query = new StringJoiner(", ", "SELECT ", " FROM " + only + qualifiedName);
    for (String name : columns.isEmpty() ? all.keySet() : columns) {
      ExpectedColumn column = all.get(name);
      if (column == null) {
        throw new IllegalArgumentException(table + " has no column " + name + ".");
      }
      selected.add(column);
      query.add(column.select("\"" + name.replace("\"", "\"\"") + "\""));
    }
    return query.toString();
  }
}
