package dev.laketail.mysql.client;

import static dev.laketail.mysql.client.PrivateServers.file;
import static dev.laketail.mysql.client.Refusals.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.MySqlServer;
import java.util.List;
import org.junit.jupiter.api.Test;

class LoginTest extends OnEachVersion {
  @Override
  MySqlServer server() throws Exception {
    return PrivateServers.of(version);
  }

  @Test
  void everyPluginTakesEveryPasswordWithAColdAndAWarmCache() {
    List<String> plugins =
        switch (version) {
          case MARIADB -> List.of("mysql_native_password");
          case MYSQL_9 -> List.of("caching_sha2_password");
          default -> List.of("caching_sha2_password", "mysql_native_password");
        };
    int count = 0;
    for (String plugin : plugins) {
      for (String password : List.of("", "plain", "pä§§ wörd 🔑 @/?%+ longer than the scramble")) {
        for (String mode : List.of("disabled", "required")) {
          String clause = version.isMariaDb() ? "IDENTIFIED" : "IDENTIFIED WITH " + plugin;
          String user = createUser("_ü" + count++, clause + " BY '" + password + "'");
          String url = database.url(user, password) + "?ssl-mode=" + mode;
          assertThat(value(url, "SELECT CURRENT_USER()")).isEqualTo(user + "@%");
          assertThat(value(url, "SELECT DATABASE()")).isEqualTo(database.name());
          String wrong = database.url(user, PASSWORD) + "?ssl-mode=" + mode;
          assertThat(assertFails(sessions(wrong)::open, "SETUP", "right password"))
              .doesNotContain(PASSWORD);
        }
      }
    }
  }

  @Test
  void eachModeEncryptsUnlessItIsDisabled() {
    String authority = "&ssl-ca=" + file("server.pem");
    assertThat(cipher("?ssl-mode=disabled")).isEmpty();
    for (String parameters :
        List.of(
            "",
            "?ssl-mode=required",
            "?ssl-mode=verify_ca" + authority,
            "?ssl-mode=verify_identity" + authority)) {
      assertThat(cipher(parameters)).as(parameters).isNotEmpty();
    }
  }

  @Test
  void aCertificateFromAnotherAuthorityOrForAnotherNameIsRefused() {
    for (String parameters :
        List.of(
            "?ssl-mode=verify_ca", "?ssl-mode=verify_identity", "?ssl-ca=" + file("client.pem"))) {
      assertFails(() -> cipher(parameters), "SETUP", "TLS to", "ssl-ca");
    }
    String byName =
        database.url().replace("127.0.0.1", "localhost") + "?ssl-ca=" + file("server.pem");
    assertThat(value(byName + "&ssl-mode=verify_ca", "SELECT 1")).isEqualTo("1");
    assertFails(sessions(byName + "&ssl-mode=verify_identity")::open, "SETUP", "localhost");
  }

  @Test
  void aFileThatIsMissingOrHoldsSomethingElseIsNamedByItsParameter() {
    assertFails(() -> cipher("?ssl-ca=" + file("absent")), "SETUP", "ssl-ca", "cannot be read");
    assertFails(() -> cipher("?ssl-ca=" + file("server.key")), "SETUP", "holds no certificate");
    assertFails(
        () -> cipher("?ssl-cert=%1$s&ssl-key=%1$s".formatted(file("client.pem"))),
        "SETUP",
        "ssl-key",
        "no unencrypted key");
  }

  @Test
  void aClientCertificateServesEveryConnectionWithAKeyInEitherFormat() {
    String user =
        createUser("_x509", "IDENTIFIED BY '" + PASSWORD + "' REQUIRE SUBJECT '/CN=client'");
    String url = database.url(user, PASSWORD);
    assertFails(sessions(url)::open, "SETUP", "Access denied");
    for (String key : List.of("client.key", "client.pkcs1")) {
      Sessions sessions =
          sessions(url + "?ssl-cert=" + file("client.pem") + "&ssl-key=" + file(key));
      for (int i = 0; i < 3; i++) {
        assertThat(sessions.open().query("SELECT CURRENT_USER()").get(0).text(0)).startsWith(user);
      }
    }
  }

  @Test
  void aServerThatRequiresTlsGetsItByDefault() {
    Session admin = sessions(database.url()).open();
    admin.execute("SET GLOBAL require_secure_transport = ON");
    try {
      assertThat(cipher("")).isNotEmpty();
      assertFails(() -> cipher("?ssl-mode=disabled"), "SETUP", "ssl-mode");
    } finally {
      admin.execute("SET GLOBAL require_secure_transport = OFF");
    }
  }

  @Test
  void anUnsupportedPluginIsNamed() {
    if (version.isMariaDb()) {
      database.execute("INSTALL SONAME 'auth_ed25519'");
    }
    String user =
        createUser(
            "_other",
            version.isMariaDb()
                ? "IDENTIFIED VIA ed25519 USING PASSWORD('x')"
                : "IDENTIFIED WITH sha256_password BY 'x'");
    assertFails(
        sessions(database.url(user, "x"))::open,
        "SETUP",
        version.isMariaDb() ? "ed25519" : "sha256_password",
        "mysql_native_password");
  }

  @Test
  void anUnknownDatabaseAndALockedAccountAreForAPersonToFix() {
    assertFails(sessions(database.url() + "_absent")::open, "SETUP", "Unknown database");
    String user = createUser("_locked", "IDENTIFIED BY 'x' ACCOUNT LOCK");
    assertFails(sessions(database.url(user, "x"))::open, "SETUP", "Unlock");
  }

  @Test
  void aConnectionLimitIsWorthAnotherTry() {
    String user = createUser("_one", "IDENTIFIED BY 'x' WITH MAX_USER_CONNECTIONS 1");
    Sessions sessions = sessions(database.url(user, "x"));
    sessions.open();
    assertFails(sessions::open, "SOURCE_UNAVAILABLE", "Close a connection");
  }

  @Test
  void theServersDefaultsDoNotReachASession() {
    database.execute(
        "CREATE TABLE t (id int PRIMARY KEY, at timestamp)",
        "SET time_zone = '+00:00'",
        "INSERT INTO t VALUES (1, '2020-01-01'), (2, NULL)");
    String url = readerUrl();
    Session admin = sessions(database.url()).open();
    admin.execute(
        "SET GLOBAL sql_select_limit = 1, time_zone = '+05:00', sql_mode = 'ANSI', autocommit = 0, max_join_size = 1");
    admin.execute("SET GLOBAL TRANSACTION ISOLATION LEVEL READ UNCOMMITTED");
    try {
      Session session = sessions(url).open();
      assertThat(session.query("SELECT a.at FROM t a, t b ORDER BY a.id"))
          .extracting(row -> row.textOrNull(0))
          .containsExactly("2020-01-01 00:00:00", "2020-01-01 00:00:00", null, null);
      String isolation = version.isMariaDb() ? "@@tx_isolation" : "@@transaction_isolation";
      assertThat(
              session
                  .query("SELECT concat_ws('|', @@sql_mode, @@autocommit, " + isolation + ")")
                  .get(0)
                  .text(0))
          .matches("ALLOW_INVALID_DATES\\|(1|ON)\\|REPEATABLE-READ");
    } finally {
      admin.execute(
          "SET GLOBAL sql_select_limit = DEFAULT, time_zone = DEFAULT, sql_mode = DEFAULT, autocommit = 1, max_join_size = DEFAULT");
      admin.execute("SET GLOBAL TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    }
  }

  private String cipher(String parameters) {
    return sessions(database.url() + parameters)
        .call(session -> session.query("SHOW STATUS LIKE 'Ssl_cipher'").get(0).text("value"));
  }
}
