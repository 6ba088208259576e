package dev.laketail.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laketail.app.Shell.Result;
import dev.laketail.testkit.Database;
import dev.laketail.testkit.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Each command against a real server. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CommandsTest {
  /** Not the shared server: the script from check changes its settings. */
  @AutoClose private static PostgresServer server;

  @TempDir Path folder;
  private Database database;
  private Shell shell;

  @BeforeAll
  static void startServer() {
    server = PostgresServer.start(PostgresServer.newestVersion());
  }

  @BeforeEach
  void createOrders() {
    shell = new Shell(folder);
    database = server.createDatabase();
    database.execute(
        "create table orders (id int primary key, total numeric(6,2))",
        "insert into orders values (1, 1.50), (2, 'NaN'), (3, 3)");
  }

  @AfterEach
  void dropDatabase() {
    database.close();
  }

  @Test
  void aUrlIsEnoughFromTheFirstRunToTheTeardownThatItSuggests() throws IOException {
    database.execute("create table other (id int primary key)");
    String[] run = {"run", database.url(), "--once", "--lake", "my lake", "--tables", "orders"};
    assertThat(shell.run(run).out()).contains("copied 3 rows and captured 0 changes");
    database.execute("delete from orders where id = 3", "update orders set total = 9 where id = 1");
    Result second = shell.run(run);

    assertThat(second.status()).isZero();
    assertThat(second.out()).contains("copied 0 rows and captured 2 changes", "2 rows in 1 table");
    assertThat(second.err()).contains("WAL").doesNotContain(PostgresServer.PASSWORD);
    assertThat(
            shell
                .run(
                    "sql",
                    "select id, total from orders order by 1",
                    "--format",
                    "csv",
                    "--lake",
                    "my lake")
                .out())
        .isEqualTo("id,total\n1,9.00\n2,\n");
    assertThat(shell.run("status", "--lake", "my lake").out()).contains("Log lag  unknown");
    JsonNode status = shell.run("status", database.url(), "--lake", "my lake", "--json").json();
    assertThat(status.get("lag_bytes").isNumber()).isTrue();
    assertThat(status.at("/tables/0/phase").asText()).isEqualTo("streaming");
    assertThat(status.at("/tables/0/rows").asLong()).isEqualTo(2);
    assertThat(status.at("/tables/0/raw_values").asLong()).isEqualTo(1);

    shell.environment.put("PGPASSWORD", PostgresServer.PASSWORD);
    assertThat(slots()).isEqualTo("1");
    Result teardown = shell.paste(second.err().lines().reduce((a, b) -> b).orElseThrow());
    assertThat(teardown.status()).as(teardown.err()).isZero();
    assertThat(slots()).isEqualTo("0");
    assertThat(database.value("select count(*) from pg_publication")).isEqualTo("0");
    assertThat(shell.run("status", database.url(), "--lake", "my lake").status()).isEqualTo(1);
  }

  @Test
  void theScriptFromCheckFixesWhatItFound() throws IOException {
    String role = "role_of_" + database.name();
    shell.environment.put("DB_PASSWORD", "p@ss: #/?%+ word");
    database.execute("create role " + role + " login password 'p@ss: #/?%+ word'");
    shell.run("init", database.url(role, "x"));
    Result before = shell.run("check");
    Result script = shell.run("check", "--sql");

    assertThat(before.status()).isEqualTo(1);
    assertThat(before.out()).contains("error", "is not ready").containsIgnoringCase("replication");
    assertThat(folder.toFile().list()).containsExactly("laketail.yaml");
    // One statement at a time, as psql sends them.
    database.execute(script.out().split("(?<=;\n)"));
    Result after = shell.run("check", "--json");
    assertThat(after.status()).as(after.out()).isZero();
    assertThat(after.json().at("/tables/0").asText()).isEqualTo("public.orders");
    assertThat(slots()).isEqualTo("0");
    assertThat(shell.run("run", "--once").status()).isZero();
  }

  @Test
  void aWrongPasswordMakesNothingAndIsNotRepeated() {
    String url = database.url(PostgresServer.USER, "s3cret");
    Result run = shell.run("run", url, "--verbose");
    Result check = shell.run("check", url);

    assertThat(run.status()).isEqualTo(2);
    assertThat(check.status()).isEqualTo(1);
    assertThat(run.err()).contains("password").doesNotContain("s3cret");
    assertThat(check.out()).contains("password").doesNotContain("s3cret");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aPausedTableFailsRunOnceAndStatus() {
    shell.run("run", database.url(), "--once");
    database.execute(
        "alter table orders alter total type text", "insert into orders values (4, 'x')");
    Result run = shell.run("run", database.url(), "--once");
    Result status = shell.run("status");

    assertThat(run.status()).isEqualTo(3);
    assertThat(run.err()).contains("public.orders is paused", "teardown");
    assertThat(status.status()).isEqualTo(1);
    assertThat(status.out()).contains("public.orders is paused");
  }

  @Test
  void anActiveRunRefusesOthersAndStopsCleanly() throws IOException {
    Files.writeString(
        folder.resolve("laketail.yaml"),
        "commit_interval: 100ms\nsource:\n  url: " + database.url());
    Shell background = new Shell(folder);
    CompletableFuture<Result> run =
        CompletableFuture.supplyAsync(() -> background.run("run", "--json"));
    try {
      while (!shell.run("sql", "select count(*) from orders", "--json").out().contains(":3}")) {
        assertThat(run).isNotDone();
      }
      assertThat(shell.run("status", "--json").json().get("running").asBoolean()).isTrue();
      assertThat(shell.run("teardown").err()).contains("Stop it first");
      assertThat(shell.run("run", "--once").status()).isEqualTo(2);
    } finally {
      background.interrupt.join().run();
    }

    assertThat(run.join().status()).isZero();
    assertThat(run.join().json().get("outcome").asText()).isEqualTo("stopped");
    assertThat(run.join().err()).endsWith("  ./laketail teardown\n");
    assertThat(slots()).isEqualTo("1");
  }

  private String slots() {
    return database.value(
        "select count(*) from pg_replication_slots where database = current_database()");
  }
}
