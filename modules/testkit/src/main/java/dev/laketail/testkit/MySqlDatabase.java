package dev.laketail.testkit;

import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One database of a {@link MySqlServer}. A string of SQL may hold several statements. */
public final class MySqlDatabase implements Database {
  // Left alone, the driver would change the session's time zone and sql_mode.
  private static final String DRIVER_OPTIONS =
      "?allowPublicKeyRetrieval=true&allowMultiQueries=true&forceConnectionTimeZoneToSession=false"
          + "&jdbcCompliantTruncation=false&tinyInt1isBit=false&yearIsDateType=false";

  static {
    // The driver would print each failed statement, also those that a test expects.
    System.setProperty("mariadb.logging.disable", "true");
  }

  private final MySqlServer server;
  private final String name;

  MySqlDatabase(MySqlServer server, String name) {
    this.server = server;
    this.name = name;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public MySqlServer server() {
    return server;
  }

  @Override
  public String defaultSchema() {
    return name;
  }

  @Override
  public String url() {
    return url(MySqlServer.USER, MySqlServer.PASSWORD);
  }

  @Override
  public String url(String user, String password) {
    return Urls.of("mysql", user, password, address());
  }

  @Override
  public String jdbcUrl() {
    return "jdbc:mariadb://" + address() + DRIVER_OPTIONS;
  }

  @Override
  public Connection connect() {
    return Unchecked.get(
        () -> DriverManager.getConnection(jdbcUrl(), MySqlServer.USER, MySqlServer.PASSWORD));
  }

  @Override
  public List<List<@Nullable String>> canonicalRows(String table, String... columns) {
    return new MySqlExpectedRows(this, table, List.of(columns)).toList();
  }

  @Override
  public void executeUnlogged(String table, String... statements) {
    execute("SET sql_log_bin = 0", String.join(";", statements));
  }

  @Override
  public Checksum checksum(String table, String... columns) {
    return Checksum.of(new MySqlExpectedRows(this, table, List.of(columns)));
  }

  @Override
  public void close() {
    Database admin = server.admin();
    String sessions = "SELECT id FROM information_schema.processlist WHERE db = '" + name + "'";
    for (List<@Nullable String> session : admin.rows(sessions)) {
      try {
        admin.execute("KILL " + session.get(0));
      } catch (IllegalStateException e) {
        if (!String.valueOf(e.getMessage()).contains("Unknown thread id")) {
          throw e;
        }
      }
    }
    admin.execute(
        "SET foreign_key_checks = 0, lock_wait_timeout = 60",
        "DROP DATABASE IF EXISTS `" + name + "`");
  }

  private String address() {
    return "127.0.0.1:" + server.port() + "/" + name;
  }
}
