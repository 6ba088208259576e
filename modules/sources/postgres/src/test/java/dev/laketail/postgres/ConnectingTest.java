package dev.laketail.postgres;

import static dev.laketail.testkit.Refusals.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.Database;
import dev.laketail.testkit.Follower;
import dev.laketail.testkit.PostgresServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectingTest {
  private static final String RULES =
      """
      host    all postgres  127.0.0.1/32 scram-sha-256
      hostssl all certified 127.0.0.1/32 cert
      hostssl all app       127.0.0.1/32 scram-sha-256
      """;

  @TempDir static Path folder;
  private static PostgresServer server;
  private static Database database;

  @BeforeAll
  static void startServerWithTls() throws Exception {
    certify("server");
    certify("certified");
    server = PostgresServer.start(PostgresServer.newestVersion());
    database = server.createDatabase();
    server.writePrivateFile("server.crt", Files.readString(folder.resolve("server.crt")));
    server.writePrivateFile("server.key", Files.readString(folder.resolve("server.key")));
    server.writePrivateFile("clients.crt", Files.readString(folder.resolve("certified.crt")));
    server.writePrivateFile("pg_hba.conf", RULES);
    database.execute(
        "alter system set ssl = on",
        "alter system set ssl_ca_file = 'clients.crt'",
        "create role app login superuser password 'se:cret'",
        "create role certified login superuser",
        "create table items (id int primary key, v text)");
    server.restart();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @Test
  void streamsAndCopiesOverVerifiedTls() {
    String url = url("app:se:cret", "?sslmode=verify-full&sslrootcert=" + folder + "/server.crt");
    try (Follower follower = new Follower(Sources.open(url, null)).start()) {
      database.execute(
          "insert into items select g, repeat('v', g) from generate_series(1, 3000) g");

      assertThat(follower.drain())
          .hasSize(3000)
          .endsWith("c items (3000," + "v".repeat(3000) + ")");
      assertThat(follower.copy("items")).hasSize(3000);
    }
  }

  @Test
  void takesItsCredentialsFromLibpqsPlaces() throws Exception {
    Path passwords = Files.writeString(folder.resolve("pgpass"), "127.0.0.1:*:*:app:se\\:cret\n");

    connect(url("app", ""), Map.of("PGPASSWORD", "se:cret"));
    connect(url("app", ""), Map.of("PGPASSFILE", passwords.toString()));
    connect(
        url("certified", ""),
        Map.of("PGSSLCERT", folder + "/certified.crt", "PGSSLKEY", folder + "/certified.key"));
  }

  @Test
  void eachRefusalNamesItsFix() {
    String tls = "?sslmode=verify-full&sslrootcert=" + folder;
    assertRefused(url("app:wrong-secret", ""), "right password", "PGPASSWORD");
    assertRefused(url("app", ""), "right password");
    assertRefused(url("app:se:cret", "_absent"), "no database named");
    assertRefused(url("app:se:cret", "?sslmode=disable"), "pg_hba.conf");
    assertRefused(url("app:se:cret", tls + "/certified.crt"), "TLS", "sslrootcert");
    assertRefused(url("app:se:cret", tls + "/absent.crt"), "TLS", "absent.crt");
    assertRefused(url("app:se:cret", "?options=-c%20no_such_setting%3D1"), "no_such_setting");
    assertRefused(url("app:se:cret", "?connect_timeout=soon"), "URL");
    try (Database plain = PostgresServer.shared().createDatabase()) {
      assertRefused(plain.url() + "?sslmode=require", "TLS", "not support SSL");
    }
  }

  private static void assertRefused(String url, String... words) {
    assertThat(assertFails(() -> connect(url, Map.of("HOME", folder.toString())), "SETUP", words))
        .doesNotContain("cret");
  }

  private static void connect(String url, Map<String, String> environment) {
    try (PostgresSource source = PostgresSource.open(url, Map.of(), null, environment)) {
      assertThat(source.survey(null, table -> true).tables()).hasSize(1);
    }
  }

  private static String url(String credentials, String suffix) {
    return "postgres://%s@127.0.0.1:%d/%s%s"
        .formatted(credentials, server.port(), database.name(), suffix);
  }

  /** Writes a self-signed certificate and its key, both as PEM. */
  private static void certify(String name) throws Exception {
    Path store = folder.resolve(name + ".p12");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    new ProcessBuilder(
            keytool,
            "-genkeypair",
            "-keyalg",
            "RSA",
            "-alias",
            name,
            "-dname",
            "CN=" + name,
            "-ext",
            "san=ip:127.0.0.1",
            "-keystore",
            store.toString(),
            "-storepass",
            "changeit")
        .start()
        .waitFor();
    char[] password = "changeit".toCharArray();
    KeyStore keys = KeyStore.getInstance(store.toFile(), password);
    writePem(name + ".crt", "CERTIFICATE", keys.getCertificate(name).getEncoded());
    writePem(name + ".key", "PRIVATE KEY", keys.getKey(name, password).getEncoded());
  }

  private static void writePem(String file, String label, byte[] content) throws Exception {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
    String pem = "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(label, body, label);
    Files.setPosixFilePermissions(
        Files.writeString(folder.resolve(file), pem), PosixFilePermissions.fromString("rw-------"));
  }
}
