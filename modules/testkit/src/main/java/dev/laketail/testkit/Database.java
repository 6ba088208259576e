package dev.laketail.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One database of a {@link PostgresServer}. Each call is a session of its own, as superuser. */
public final class Database implements AutoCloseable {
  private final PostgresServer server;
  private final String name;

  Database(PostgresServer server, String name) {
    this.server = server;
    this.name = name;
  }

  public String name() {
    return name;
  }

  public PostgresServer server() {
    return server;
  }

  public String url() {
    return url(PostgresServer.USER, PostgresServer.PASSWORD);
  }

  public String url(String user, String password) {
    return "postgres://" + encode(user) + ":" + encode(password) + "@" + address();
  }

  public String jdbcUrl() {
    return "jdbc:postgresql://" + address();
  }

  public Connection connect() {
    return Unchecked.get(
        () -> DriverManager.getConnection(jdbcUrl(), PostgresServer.USER, PostgresServer.PASSWORD));
  }

  /** Runs the statements in order; each commits alone unless one of them says BEGIN. */
  public void execute(String... sql) {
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

  /** Returns a query's rows, each value as the server's text. */
  public List<List<@Nullable String>> rows(String sql) {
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
  public @Nullable String value(String sql) {
    List<List<@Nullable String>> rows = rows(sql);
    return rows.isEmpty() ? null : rows.get(0).get(0);
  }

  /**
   * Returns the rows that a lake should hold for a table, in their {@link Canonical} text.
   *
   * @param table as SQL names it, such as {@code shop."Orders"} or {@code ONLY parent}
   * @param columns unquoted names; none stands for all
   */
  public List<List<@Nullable String>> canonicalRows(String table, String... columns) {
    return new ExpectedRows(this, table, List.of(columns)).toList();
  }

  /** Sums up what {@link #canonicalRows} would return. */
  public Checksum checksum(String table, String... columns) {
    return Checksum.of(new ExpectedRows(this, table, List.of(columns)));
  }

  /** Ends the database's sessions, and drops it with its replication slots. */
  @Override
  public void close() {
    Database maintenance = server.maintenanceDatabase();
    maintenance.execute("ALTER DATABASE " + name + " ALLOW_CONNECTIONS false");
    // FORCE would not do: it refuses a database with an active slot.
    String endSessions =
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '" + name + "'";
    Await.until(name + " has no sessions", () -> maintenance.rows(endSessions).isEmpty());
    maintenance.execute("DROP DATABASE " + name);
  }

  private String address() {
    return "127.0.0.1:" + server.port() + "/" + name;
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
