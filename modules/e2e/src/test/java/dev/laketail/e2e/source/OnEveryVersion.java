package dev.laketail.e2e.source;

import dev.laketail.app.settings.SourceSettings;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Source;
import dev.laketail.testkit.Database;
import dev.laketail.testkit.Engine;
import dev.laketail.testkit.Follower;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Gives each test a database of its own, on every kind and version of server. */
@ParameterizedClass(name = "{0}")
@MethodSource("dev.laketail.testkit.Engine#everyVersion")
abstract class OnEveryVersion {
  @Parameter Engine engine;
  Database database;
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();

  @BeforeEach
  void createDatabase() {
    database = closing(engine.shared().createDatabase());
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

  Source open(String url) {
    return new SourceSettings(url, Map.of(), null).open(Map.of());
  }

  /** Runs the statements, then follows every table. */
  Follower follow(String... setup) {
    database.execute(setup);
    return closing(new Follower(open(database.url()))).start();
  }

  /** Creates a table whose old rows are logged whole, so that every source tells the same. */
  void create(String table, String columns) {
    database.execute("CREATE TABLE " + table + " (" + columns + ")", engine.logWholeRows(table));
  }

  Follower followItems() {
    create("items", "id int PRIMARY KEY, v text");
    return follow();
  }

  /** Returns a session inside a transaction that has run this statement. */
  Connection begin(String statement) throws SQLException {
    Connection session = closing(database.connect());
    session.setAutoCommit(false);
    session.createStatement().execute(statement);
    return session;
  }

  TableName table(String name) {
    return new TableName(database.defaultSchema(), name);
  }
}
