package dev.laketail.postgres;

import dev.laketail.testkit.Database;
import dev.laketail.testkit.Follower;
import dev.laketail.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Gives each test a database of its own, on the oldest and on the newest server. */
@ParameterizedClass(name = "PostgreSQL {0}")
@ValueSource(ints = {13, 18})
abstract class OnEachVersion {
  static final String ROLE_PASSWORD = "reader-password";

  @Parameter int version;
  Database database;
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();

  @BeforeEach
  void createDatabase() {
    database = closing(PostgresServer.shared(version).createDatabase());
  }

  @AfterEach
  void closeResources() throws Exception {
    for (AutoCloseable resource : resources) {
      resource.close();
    }
  }

  <T extends AutoCloseable> T closing(T resource) {
    resources.push(resource);
    return resource;
  }

  /** Runs the statements, then follows every table. */
  Follower follow(String... setup) {
    database.execute(setup);
    return closing(Sources.followerOf(database)).start();
  }

  /** Returns a session inside a transaction that has run these statements. */
  Connection begin(String statements) throws SQLException {
    Connection session = closing(database.connect());
    session.setAutoCommit(false);
    Sql.execute(session, statements);
    return session;
  }

  String createRole(String attributes) {
    String role = database.name() + "_reader";
    database.execute(
        "create role %s login password '%s' %s".formatted(role, ROLE_PASSWORD, attributes));
    return role;
  }

  Follower as(String role, String publication) {
    return closing(new Follower(Sources.open(database.url(role, ROLE_PASSWORD), publication)));
  }

  String slots() {
    return database.value(
        "select count(*) from pg_replication_slots where database = current_database()");
  }
}
