package dev.laketail.testkit;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One database of a {@link Server}. Each call is a session of its own, with every privilege. */
public interface Database extends AutoCloseable {
  String name();

  Server server();

  /** Returns the schema in which a table lands whose name has none. */
  String defaultSchema();

  /** Returns the URL that laketail takes. */
  String url();

  String url(String user, String password);

  String jdbcUrl();

  Connection connect();

  /** Runs the statements in order; each commits alone unless one of them says BEGIN. */
  default void execute(String... sql) {
    Unchecked.run(
        () -> {
          try (Connection connection = connect();
              Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            for (String next : sql) {
              statement.execute(next);
            }
          }
        });
  }

  /** Changes a table's rows and leaves no trace in the log. */
  void executeUnlogged(String table, String... statements);

  /** Returns a query's rows, each value as the server's text. */
  default List<List<@Nullable String>> rows(String sql) {
    return Unchecked.get(
        () -> {
          try (Connection connection = connect();
              Statement statement = connection.createStatement();
              ResultSet result = statement.executeQuery(sql)) {
            List<List<@Nullable String>> rows = new ArrayList<>();
            while (result.next()) {
              List<@Nullable String> row = new ArrayList<>();
              for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                row.add(result.getString(i));
              }
              rows.add(row);
            }
            return rows;
          }
        });
  }

  /** Returns the text of a query's first value, or null if that is NULL or there is no row. */
  default @Nullable String value(String sql) {
    List<List<@Nullable String>> rows = rows(sql);
    return rows.isEmpty() ? null : rows.get(0).get(0);
  }

  /**
   * Returns the rows that a lake should hold for a table, in their {@link Canonical} text.
   *
   * @param table as the server's SQL names it, such as {@code shop."Orders"} or {@code ONLY parent}
   * @param columns unquoted names; none stands for all
   */
  List<List<@Nullable String>> canonicalRows(String table, String... columns);

  /** Sums up what {@link #canonicalRows} would return. */
  Checksum checksum(String table, String... columns);

  /** Ends the database's sessions and drops it. */
  @Override
  void close();
}
