package dev.laketail.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laketail.app.Shell.Result;
import dev.laketail.testkit.MySqlDatabase;
import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlVersion;
import dev.laketail.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Each command against MySQL and MariaDB. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@ParameterizedClass(name = "{0}")
@MethodSource("dev.laketail.testkit.MySqlVersion#chosen")
class MySqlCommandsTest {
  private static final String[] POSTGRES_WORDS = {
    "slot", "WAL", "PGPASS", "ostgres", "publication"
  };

  /** Not the shared server: the script from check changes its settings. */
  private static MySqlServer server;

  @Parameter MySqlVersion version;
  @TempDir Path folder;
  private MySqlDatabase database;
  private Shell shell;

  @BeforeParameterizedClassInvocation
  static void startServer(MySqlVersion version) {
    server = MySqlServer.start(version, "binlog_expire_logs_seconds=604800");
  }

  @AfterParameterizedClassInvocation
  static void stopServer() {
    server.close();
  }

  @BeforeEach
  void createOrders() {
    shell = new Shell(folder);
    database = server.createDatabase();
    database.execute(
        "create table orders (id int primary key, total decimal(6,2))",
        "insert into orders values (1, 1.50), (2, null), (3, 3)");
  }

  @AfterEach
  void dropDatabase() {
    database.close();
  }

  @Test
  void aUrlIsEnoughAndNothingIsLeftToTearDown() throws IOException {
    assertThat(shell.run("run", database.url(), "--once").out()).contains("copied 3 rows");
    database.execute("delete from orders where id = 3", "update orders set total = 9 where id = 1");
    JsonNode behind = shell.run("status", database.url(), "--json").json();
    Result second = shell.run("run", database.url(), "--once");

    assertThat(behind.get("lag_bytes").asLong()).isPositive();
    assertThat(second.status()).isZero();
    assertThat(second.out()).contains("copied 0 rows and captured 2 changes", "2 rows in 1 table");
    assertThat(second.err())
        .contains("keeps its binlog for")
        .doesNotContain(POSTGRES_WORDS)
        .doesNotContain("teardown", MySqlServer.PASSWORD);
    assertThat(shell.run("sql", "select id, total from orders order by 1", "--format", "csv").out())
        .isEqualTo("id,total\n1,9.00\n2,\n");
    Result status = shell.run("status", database.url());
    assertThat(status.status()).isZero();
    assertThat(status.out()).contains("Log lag  0 bytes\n", "streaming");
    assertThat(shell.run("teardown", database.url()).out()).contains("nothing to remove");
    assertThat(shell.run("status", database.url()).status()).isZero();
  }

  @Test
  void statusSaysWhenTheBinlogSinceTheLakeIsGone() {
    shell.run("run", database.url(), "--once");
    database.execute("delete from orders where id = 3");
    server.purgeBinlog();
    Result status = shell.run("status", database.url());

    assertThat(status.status()).isEqualTo(1);
    assertThat(status.out()).contains("keeps no log for this lake").doesNotContain(POSTGRES_WORDS);
  }

  @Test
  void theScriptFromCheckFixesWhatItFound() throws IOException {
    String user = "user_of_" + database.name();
    shell.environment.put("DB_PASSWORD", "p@ss: #/?%+ word");
    database.execute(
        "create user " + user + " identified by 'p@ss: #/?%+ word'",
        "set global binlog_format = 'MIXED', binlog_row_image = 'MINIMAL'");
    shell.run("init", database.url(user, "x"));
    Result before = shell.run("check");
    Path script = Files.writeString(folder.resolve("fixes.sql"), shell.run("check", "--sql").out());
    runInTheServersClient(script);
    Result after = shell.run("check", "--json");

    assertThat(before.status()).isEqualTo(1);
    assertThat(before.out())
        .contains("is not ready", "REPLICATION SLAVE", "binlog_format")
        .doesNotContain(POSTGRES_WORDS);
    assertThat(after.json().get("problems")).isEmpty();
    assertThat(after.json().at("/tables/0").asText()).isEqualTo(database.name() + ".orders");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("laketail.yaml", "fixes.sql");
    assertThat(shell.run("run", "--once").out()).contains("copied 3 rows");
  }

  @Test
  void theFileFromInitNamesTheVariableThatGivesThePassword() throws IOException {
    shell.run("init", database.url().replace(":" + MySqlServer.PASSWORD, ""));
    assertThat(Files.readString(folder.resolve("laketail.yaml")))
        .contains("MYSQL_PWD")
        .doesNotContain(POSTGRES_WORDS);

    shell.environment.put("MYSQL_PWD", "s3cret");
    Result refused = shell.run("run", "--verbose");
    assertThat(refused.status()).isEqualTo(2);
    assertThat(refused.err()).contains("MYSQL_PWD").doesNotContain("s3cret");
    assertThat(folder.toFile().list()).containsExactly("laketail.yaml");

    shell.environment.put("MYSQL_PWD", MySqlServer.PASSWORD);
    assertThat(shell.run("check").status()).isZero();
  }

  @Test
  void aPublicationIsRefused() throws IOException {
    Files.writeString(folder.resolve("laketail.yaml"), "source: {publication: mine}");
    Result run = shell.run("run", database.url());

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("source.publication", "Remove it");
  }

  private static void runInTheServersClient(Path script) {
    ProcessBuilder client =
        new ProcessBuilder(
            server.binary("mysql").toString(),
            "--no-defaults",
            "--socket=" + server.socket(),
            "--user=" + MySqlServer.USER,
            "--password=" + MySqlServer.PASSWORD);
    Programs.run(client.redirectInput(script.toFile()));
  }
}
