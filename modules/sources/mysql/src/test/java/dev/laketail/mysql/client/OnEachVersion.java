package dev.laketail.mysql.client;

import dev.laketail.testkit.MySqlDatabase;
import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlVersion;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Gives each test a database of its own, on each chosen server. */
@ParameterizedClass(name = "{0}")
@MethodSource("dev.laketail.testkit.MySqlVersion#chosen")
public abstract class OnEachVersion {
  static final String PASSWORD = "reader-s3cret";

  @Parameter protected MySqlVersion version;
  protected MySqlDatabase database;
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();

  MySqlServer server() throws Exception {
    return MySqlServer.shared(version);
  }

  @BeforeEach
  void createDatabase() throws Exception {
    database = closing(server().createDatabase());
  }

  @AfterEach
  void closeResources() throws Exception {
    for (AutoCloseable resource : resources) {
      resource.close();
    }
  }

  protected <T extends AutoCloseable> T closing(T resource) {
    resources.push(resource);
    return resource;
  }

  Sessions sessions(String url) {
    Sessions sessions = new Sessions(new ConnectionSettings(url, Map.of(), Map.of()));
    resources.push(sessions::close);
    return sessions;
  }

  String value(String url, String query) {
    return sessions(url).call(session -> session.query(query).get(0).text(0));
  }

  /** Creates an account that may read the database, and returns its name. */
  String createUser(String suffix, String clauses) {
    String user = database.name() + suffix;
    database.execute(
        "CREATE USER `%s` %s".formatted(user, clauses),
        "GRANT SELECT ON %s.* TO `%s`".formatted(database.name(), user));
    return user;
  }

  String readerUrl() {
    return database.url(createUser("_reader", "IDENTIFIED BY '" + PASSWORD + "'"), PASSWORD);
  }
}
