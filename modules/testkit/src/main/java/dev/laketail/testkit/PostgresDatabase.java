package dev.laketail.testkit;

import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One database of a {@link PostgresServer}. */
public final class PostgresDatabase implements Database {
  private final PostgresServer server;
  private final String name;

  PostgresDatabase(PostgresServer server, String name) {
    this.server = server;
    this.name = name;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public PostgresServer server() {
    return server;
  }

  @Override
  public String defaultSchema() {
    return "public";
  }

  @Override
  public String url() {
    return url(PostgresServer.USER, PostgresServer.PASSWORD);
  }

  @Override
  public String url(String user, String password) {
    return Urls.of("postgres", user, password, address());
  }

  @Override
  public String jdbcUrl() {
    return "jdbc:postgresql://" + address();
  }

  @Override
  public Connection connect() {
    return Unchecked.get(
        () -> DriverManager.getConnection(jdbcUrl(), PostgresServer.USER, PostgresServer.PASSWORD));
  }

  @Override
  public List<List<@Nullable String>> canonicalRows(String table, String... columns) {
    return new ExpectedRows(this, table, List.of(columns)).toList();
  }

  @Override
  public Checksum checksum(String table, String... columns) {
    return Checksum.of(new ExpectedRows(this, table, List.of(columns)));
  }

  /**
   * Changes a table's rows without logical decoding ever showing that. It skips the changes of a
   * table that is marked as a rewrite's temporary copy, and no other session sees the mark.
   */
  @Override
  public void executeUnlogged(String table, String... statements) {
    String mark = "UPDATE pg_class SET relrewrite = %s WHERE oid = '%s'::regclass";
    execute(
        "BEGIN",
        mark.formatted("oid", table),
        String.join(";\n", statements),
        mark.formatted("0", table),
        "COMMIT");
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
}
