package dev.laketail.app;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laketail.app.Shell.Result;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.Database;
import dev.laketail.testkit.PostgresDatabase;
import dev.laketail.testkit.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** verify, resync, rebuild and schema, against a real server. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RepairCommandsTest {
  @TempDir Path folder;
  private PostgresDatabase database;
  private Shell shell;
  private Shell background;
  private CompletableFuture<Result> run;

  @BeforeEach
  void createOrders() throws IOException {
    shell = new Shell(folder);
    database = PostgresServer.shared().createDatabase();
    database.execute(
        "create table orders (id text primary key, total numeric(6,2), note text)",
        "insert into orders values ('a', 1, 'x'), ('b', 2, 'y'), (e'c\\x1b[2J\\n', 3, 'z')");
    settings("");
  }

  @AfterEach
  void stopRunAndDropDatabase() {
    try (Database dropped = database) {
      if (run != null) {
        background.interrupt.join().run();
        assertThat(run.join().status()).as(run.join().err()).isZero();
      }
    }
  }

  @ParameterizedTest(name = "with a run: {0}")
  @ValueSource(booleans = {false, true})
  void verifyNamesWhatDiffersUntilItIsRepaired(boolean active) throws IOException {
    start(active);
    assertThat(expect(0, "verify").out()).containsPattern("public.orders +3 +3  equal");
    database.executeUnlogged(
        "orders",
        "update orders set total = 9, note = 'secret' where id like 'c%'",
        "delete from orders where id = 'a'",
        "insert into orders values ('d', 4, null), ('e', 5, null)");

    Result found = expect(1, "verify");
    assertThat(found.out())
        .isEqualTo(
            """
            table          source rows  silver rows  result
            -------------  -----------  -----------  -------------
            public.orders            4            3  4 rows differ

            public.orders:
            id              difference
            --------------  ----------------------
            a               only in silver
            "c\\u001b[2J\\n"  differs in total, note
            d               missing in silver
            e               missing in silver

            To repair:
              ./laketail verify orders --repair
            """);
    assertThat(found.err()).doesNotContain("WAL");
    assertThat(expect(1, "status").out()).contains("4 rows wrong", "verify orders --repair");

    JsonNode repaired = expect(0, "verify", "orders", "--repair", "--json").json().at("/tables/0");
    assertThat(repaired.get("result").asText()).isEqualTo("repaired");
    assertThat(repaired.at("/differences/1/key/id").asText()).isEqualTo("c\033[2J\n");
    assertThat(repaired.get("repair")).hasToString("{\"inserted\":2,\"updated\":1,\"deleted\":1}");
    JsonNode status = expect(0, "status", "--json").json().at("/tables/0");
    assertThat(status.at("/verified/repaired").asBoolean()).isTrue();
    assertThat(status.at("/gap/repaired_rows").asLong()).isEqualTo(4);
    assertThat(csv("select total from orders order by 1")).isEqualTo("2.00 4.00 5.00 9.00");
    assertThat(
            csv("select differing_rows, repaired_rows from laketail.verifications order by 1, 2"))
        .isEqualTo("0,0 4,0 4,4");
  }

  @Test
  void rowsWithoutAKeyComeBackFromARunInOrderAndWithTheirNulls() throws IOException {
    database.execute(
        "create table visits (a int, b text)", "alter table visits replica identity full");
    start(true);
    database.executeUnlogged("visits", "insert into visits values (10, 'NULL'), (9, null)");

    assertThat(expect(1, "verify", "visits").out())
        .contains("9   NULL    missing in silver\n10  \"NULL\"  missing in silver\n");
  }

  @ParameterizedTest(name = "with a run: {0}")
  @ValueSource(booleans = {false, true})
  void aRepairThatDeletesMuchWaitsForAccept(boolean active) throws IOException {
    database.execute("insert into orders select i, 0 from generate_series(1, 997) i");
    start(active);
    database.executeUnlogged("orders", "delete from orders where total = 0");

    assertThat(expect(1, "verify").out()).contains("997 rows differ", "100 of the rows");
    assertThat(expect(3, "resync", "orders").out()).contains("resync orders --accept");
    assertThat(expect(1, "status").out()).contains("resync orders --accept");
    if (!active) {
      expect(3, "run", database.url(), "--once");
      expect(3, "verify", "--repair");
    }
    assertThat(csv("select count(*) from orders")).isEqualTo("1000");

    assertThat(expect(0, "resync", "orders", "--accept").out()).contains("holds 3 rows");
    assertThat(expect(0, "status").out()).contains("was repaired", "in 997 rows");
  }

  @ParameterizedTest(name = "with a run: {0}")
  @ValueSource(booleans = {false, true})
  void schemaChangesWaitForTheirVerdicts(boolean active) throws IOException {
    start(active);
    database.execute(
        "alter table orders add tier int, add memo text, alter total type numeric(12,2)",
        "insert into orders values ('d', 1234567.89, 'w', 7, 'm')");
    catchUp(2);
    database.execute("alter table orders rename total to amount");
    catchUp(3);
    assertThat(expect(0, "status").out()).contains("column amount renamed from total");
    database.execute("alter table orders drop note");
    catchUp(4);

    assertThat(expect(1, "status").out()).contains("note of public.orders was dropped");
    assertThat(expect(0, "schema", "list").out())
        .containsPattern("waiting +column tier added as int")
        .containsPattern("approved +column total widened")
        .endsWith("4 waiting changes:\n  ./laketail schema approve orders\n");
    assertThat(expect(2, "schema", "reject", "orders", "note").err()).contains("No new column");
    assertThat(expect(0, "schema", "reject", "orders", "memo").out())
        .startsWith("Rejected in public.orders: column memo added as string.\n");
    assertThat(expect(0, "schema", "approve", "orders", "--json").json().at("/tables/0/decided"))
        .hasSize(3);

    expect(0, "status");
    assertThat(expect(0, "schema", "list", "--json").json().findValuesAsText("verdict"))
        .containsOnly("approved", "rejected");
    String own = "columns('^[^_]')";
    assertThat(csv("select " + own + " from orders where amount <> 3 order by 1"))
        .isEqualTo("a,1.00, b,2.00, d,1234567.89,7");
    assertThat(csv("select note, tier from orders_history where id = 'd'")).isEqualTo("w,7");
    assertThat(csv("select amount, memo from bronze.orders where id in ('a', 'd') order by 1"))
        .isEqualTo("1.00, 1234567.89,m");
  }

  @ParameterizedTest(name = "with a run: {0}")
  @ValueSource(booleans = {false, true})
  void rebuildPutsSettingsIntoEffectWithoutAnySecret(boolean active) throws IOException {
    start(active);
    database.execute("delete from orders where id = 'a'");
    expect(0, "verify");
    shell.environment.clear();
    settings("source: {url: '${UNSET}'}\nhash_key: ${UNSET}\ntables: {orders: {deletes: soft}}");

    assertThat(expect(0, "rebuild", "public.orders").out())
        .isEqualTo("Rebuilt public.orders from bronze. Silver holds 2 rows.\n");
    assertThat(csv("select id from orders where _deleted")).isEqualTo("a");
    assertThat(expect(2, "rebuild", "order").err()).contains("no table named order");
  }

  @Test
  void otherSettingsDoNotRebuildATableUnasked() throws IOException {
    settings("tables: {orders: {deletes: soft}}");
    start(false);
    settings("");

    assertThat(expect(2, "verify").err()).contains("`deletes`", "rebuild orders");
    assertThat(expect(2, "schema", "approve", "orders").err()).contains("`deletes`");
    assertThat(csv("select count(*) from orders where not _deleted")).isEqualTo("3");
  }

  @Test
  void aCommandThatMakesTheSlotAnewSaysSo() throws IOException {
    start(false);
    assertThat(expect(0, "verify").err()).doesNotContain("slot");
    expect(0, "teardown", database.url());

    assertThat(expect(0, "verify").err()).contains("keeps holding WAL");
  }

  @Test
  void anApprovalWithoutTheSourceLeavesItsRepairToTheNextRun() throws IOException {
    start(false);
    database.execute("alter table orders alter note type int using length(id)");
    expect(3, "run", database.url(), "--once");
    assertThat(expect(1, "verify").out()).contains("not verified", "schema approve orders");
    shell.environment.clear();

    assertThat(expect(0, "schema", "approve", "orders").out())
        .contains("column note changed from string to int", "follows with the next run");
    assertThat(expect(0, "status").out()).contains("repairing", "has a gap");
    expect(0, "run", database.url(), "--once");
    assertThat(csv("select sum(note) from orders")).isEqualTo("8");
  }

  @Test
  void theUrlComesFromTheCommandOrElseFromTheLake() throws IOException {
    start(false);
    shell.environment.clear();

    assertThat(expect(2, "verify").err()).contains("which the lake has recorded", "PGPASSWORD");
    expect(0, "verify", "--url", database.url());
    assertThat(expect(0, "resync", database.url(), "orders").out()).contains("nothing differs");
    assertThat(expect(2, "resync", database.url()).err())
        .contains("Name the tables")
        .doesNotContain(PostgresServer.PASSWORD);
  }

  @Test
  void aDroppedTableIsReportedAndABlockedOneIsNotForgotten() throws IOException {
    database.execute("create table gone (id int primary key)");
    settings("tables: {orders: {exclude: [note]}}");
    start(false);
    database.execute("drop table gone");
    assertThat(expect(0, "run", database.url(), "--once").err()).contains("gone was dropped");
    assertThat(expect(1, "status").out()).contains("gone was dropped");

    database.execute("create table scratch (like orders including all)");
    expect(3, "run", database.url(), "--once");
    assertThat(expect(1, "verify", "--json").json().findValuesAsText("phase"))
        .containsExactly("dropped", "streaming", "blocked");
    assertThat(expect(1, "status").out()).contains("scratch is blocked");

    settings("");
    assertThat(expect(2, "resync", "orders").err()).contains("another `exclude`");
  }

  @ParameterizedTest(name = "with a run: {0}")
  @ValueSource(booleans = {false, true})
  void ctrlCEndsAVerificationAndLosesNothing(boolean active) throws IOException {
    database.execute("insert into orders select i, 0 from generate_series(1, 5000) i");
    catchUp(0);
    settings("source: {max_rows_per_second: 1}");
    start(active);
    Shell other = new Shell(folder);
    other.environment.putAll(shell.environment);
    CompletableFuture<Result> verify = Shell.inBackground(() -> other.run("verify"));
    String copying =
        "select count(*) from pg_stat_activity where datname = current_database() and query ilike 'copy%'";
    Await.until("the table is being read", () -> !database.value(copying).equals("0"));
    other.interrupt.join().run();

    assertThat(verify.join().status()).as(verify.join().err()).isEqualTo(130);
    assertThat(verify.join().err()).contains("Stopped");
    assertThat(expect(0, "status").out()).contains("streaming", "5,003", "never");
  }

  /** With a run, the commands get no password. */
  private void start(boolean active) throws IOException {
    catchUp(0);
    if (active) {
      background = new Shell(folder);
      run = Shell.inBackground(() -> background.run("run", database.url()));
      Await.until(
          "the run is active",
          () -> run.isDone() || shell.run("status", "--json").json().get("running").asBoolean());
    } else {
      shell.environment.put("PGPASSWORD", PostgresServer.PASSWORD);
    }
  }

  private void catchUp(int waitingChanges) throws IOException {
    if (run == null) {
      expect(0, "run", database.url(), "--once");
    }
    Await.until(
        waitingChanges + " changes wait",
        () ->
            shell.run("status", "--json").json().at("/tables/0/waiting").size() == waitingChanges);
  }

  private void settings(String yaml) throws IOException {
    Files.writeString(folder.resolve("laketail.yaml"), "commit_interval: 50ms\n" + yaml);
  }

  private Result expect(int status, String... arguments) {
    Result result = shell.run(arguments);
    assertThat(result.status()).as("%s%s", result.out(), result.err()).isEqualTo(status);
    return result;
  }

  private String csv(String query) {
    return String.join(
        " ", expect(0, "sql", query, "--format", "csv").out().lines().skip(1).toList());
  }
}
