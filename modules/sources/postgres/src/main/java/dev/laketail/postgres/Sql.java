package dev.laketail.postgres;

import dev.laketail.core.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import org.postgresql.core.BaseConnection;

/** Runs statements and quotes what goes into them. */
final class Sql {
  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private Sql() {}

  static <T> List<T> list(
      Connection connection, String query, RowReader<T> reader, Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      List<T> values = new ArrayList<>();
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          values.add(reader.read(rows));
        }
      }
      return values;
    }
  }

  static <T> T one(Connection connection, String query, RowReader<T> reader, Object... parameters)
      throws SQLException {
    return list(connection, query, reader, parameters).get(0);
  }

  static List<String> strings(Connection connection, String query, Object... parameters)
      throws SQLException {
    return list(connection, query, row -> row.getString(1), parameters);
  }

  static void execute(Connection connection, String statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(statements);
    }
  }

  static int majorVersion(Connection connection) throws SQLException {
    return connection.unwrap(BaseConnection.class).getQueryExecutor().getServerVersionNum() / 10000;
  }

  static String quote(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

  static String quote(TableName table) {
    return quote(table.schema()) + "." + quote(table.name());
  }

  /** Quotes text for a session with standard_conforming_strings, which each of ours has. */
  static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** Returns a value for a parameter that is cast as {@code ?::text::oid[]}. */
  static String oids(Collection<Long> oids) {
    return oids.stream().map(Object::toString).collect(Collectors.joining(",", "{", "}"));
  }
}
