package dev.laketail.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.pipeline.TableStatus.Phase;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the log cannot tell pauses one table, at rows that the source once had. */
class PostgresPausesTest {
  private static final String PLAIN =
      "CREATE TABLE %s (id int PRIMARY KEY, a text, b int); INSERT INTO %s VALUES (1, 'first', 3), (12, 'second', 4)";
  private static final String PARTITIONED =
      """
      CREATE TABLE %s (id int PRIMARY KEY, a text, b int) PARTITION BY RANGE (id);
      CREATE TABLE %s_low PARTITION OF %s FOR VALUES FROM (0) TO (10);
      CREATE TABLE %s_high PARTITION OF %s FOR VALUES FROM (10) TO (100);
      INSERT INTO %s VALUES (1, 'first', 3), (12, 'second', 4)
      """;

  /** In the statements, %s is the table and %p is the lake's publication. */
  private record Case(String table, String setup, String change, String cause) {}

  private static final List<Case> CASES =
      List.of(
          new Case("defaulted", PLAIN, "ALTER TABLE %s ADD tier text DEFAULT 'tin'", "column"),
          new Case("computed", PLAIN, "ALTER TABLE %s ADD luck float8 DEFAULT random()", "column"),
          new Case("rewritten", PLAIN, "ALTER TABLE %s ALTER b TYPE int USING b * 7", "rewritten"),
          new Case("widened", PLAIN, "ALTER TABLE %s ALTER b TYPE bigint", "rewritten"),
          new Case("renamed", PLAIN, "ALTER TABLE %s RENAME a TO c", "column"),
          new Case("readded", PLAIN, "ALTER TABLE %s DROP b; ALTER TABLE %s ADD b int", "column"),
          new Case(
              "rekeyed",
              PLAIN,
              "ALTER TABLE %s DROP CONSTRAINT %s_pkey, ADD PRIMARY KEY (b)",
              "key"),
          new Case(
              "replaced",
              PLAIN,
              "CREATE TABLE %s_new (LIKE %s INCLUDING ALL); INSERT INTO %s_new VALUES (2); DROP TABLE %s; ALTER TABLE %s_new RENAME TO %s",
              "replaced"),
          new Case(
              "unpublished",
              PLAIN,
              "ALTER PUBLICATION %p DROP TABLE %s; DELETE FROM %s WHERE id = 1; ALTER PUBLICATION %p ADD TABLE %s",
              "publication"),
          new Case(
              "relabelled",
              "CREATE TYPE rank AS ENUM ('first', 'second');" + PLAIN.replace("text", "rank"),
              "ALTER TYPE rank RENAME VALUE 'first' TO 'top'",
              "enum label"),
          new Case(
              "unkeyed",
              PLAIN.replace(" PRIMARY KEY", ""),
              "UPDATE %s SET b = 0",
              "REPLICA IDENTITY FULL"),
          new Case(
              "deferred",
              PLAIN.replace("KEY", "KEY DEFERRABLE"),
              "DELETE FROM %s WHERE id = 1",
              "REPLICA IDENTITY FULL"),
          new Case("emptied", PARTITIONED, "TRUNCATE %s_low", "truncated"),
          new Case("pruned", PARTITIONED, "DROP TABLE %s_low", "partition"),
          new Case(
              "extended",
              PARTITIONED,
              "CREATE TABLE %s_more (LIKE %s); INSERT INTO %s_more VALUES (150); ALTER TABLE %s ATTACH PARTITION %s_more FOR VALUES FROM (100) TO (200)",
              "partition"));

  @AutoClose private final Scenario shop = new Scenario();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyTheChangedTablePausesAndANewNameCopiesItAfresh(boolean running) {
    shop.sql(PLAIN.replace("%s", "bystander"));
    CASES.forEach(each -> shop.sql(each.setup().replace("%s", each.table())));
    shop.runOnce();
    List<String> before = shop.rows("silver.bystander");

    if (running) {
      shop.start();
    }
    String publication = shop.slotName();
    for (Case each : CASES) {
      shop.sql(each.change().replace("%s", each.table()).replace("%p", publication));
      if (running) {
        shop.awaitPhase(each.table(), Phase.PAUSED);
      }
      shop.sql("INSERT INTO " + each.table() + " (id, b) VALUES (50, 50)");
    }
    shop.sql("DELETE FROM bystander WHERE id = 1");
    if (running) {
      shop.stop();
    }
    shop.runOnce();

    shop.assertMirrored("bystander");
    for (Case each : CASES) {
      shop.assertPaused(each.table(), each.cause());
      assertThat(shop.rows("silver." + each.table())).as(each.table()).isEqualTo(before);
    }
    assertThat(shop.rowsWhere("bronze.defaulted", "_op = 'c'")).containsExactly("50|~|50|tin");
    assertThat(shop.rowsWhere("bronze.emptied", "_op = 'c'")).containsExactly("50|~|50");
    if (running) {
      return;
    }

    shop.sql(
        "ALTER TABLE unkeyed REPLICA IDENTITY FULL; ALTER TABLE deferred REPLICA IDENTITY FULL");
    shop.settings(
        CASES.stream()
            .map(each -> "%1$s: {as: %1$s_2}".formatted(each.table()))
            .collect(joining(", ", "tables: {", "}")));
    shop.runOnce();
    CASES.forEach(each -> shop.sql("UPDATE " + each.table() + " SET b = b + 100"));
    shop.runOnce();
    CASES.forEach(each -> shop.assertMirroredAs(each.table(), each.table() + "_2"));
  }

  @Test
  void rowsFromBeforeANewColumnStillArrive() {
    shop.sql(PLAIN.replace("%s", "grown"));
    shop.runOnce();
    shop.sql(
        "DELETE FROM grown WHERE id = 12",
        "ALTER TABLE grown ADD c int DEFAULT 1",
        "UPDATE grown SET b = 9");
    shop.runOnce();

    shop.assertPaused("grown", "now has c");
    assertThat(shop.rows("silver.grown")).containsExactly("1|first|3");
  }

  @Test
  void anUpdateThatItsSessionHasNotYetReportedPausesASingleRun() throws SQLException {
    shop.sql("CREATE TABLE notes (body text); INSERT INTO notes VALUES ('old')");
    shop.runOnce();
    shop.sql("INSERT INTO notes VALUES ('more')");
    shop.runOnce();
    shop.assertMirrored("notes");

    // A session reports its statistics at most once a second, or after ten idle ones.
    try (Connection session = shop.database().connect();
        Statement statement = session.createStatement()) {
      statement.execute("SELECT count(*) FROM notes");
      statement.execute("UPDATE notes SET body = 'new'");
      shop.runOnce();
    }
    shop.assertPaused("notes", "updated or deleted");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT pg_drop_replication_slot('%s')",
        "SELECT pg_drop_replication_slot('%s'), pg_create_logical_replication_slot('%s', 'pgoutput')",
        "SELECT pg_replication_slot_advance('%s', pg_current_wal_lsn())",
        "DROP PUBLICATION %s"
      })
  void aLostLogPausesEveryTable(String loss) {
    shop.sql(PLAIN.replace("%s", "parts"));
    shop.runOnce();
    shop.sql(
        "DELETE FROM parts WHERE id = 1",
        loss.replace("%s", shop.slotName()),
        "INSERT INTO parts VALUES (2)");
    shop.runOnce();
    shop.assertPaused("parts", shop.slotName());
    assertThat(shop.rows("silver.parts", "id")).containsExactly("1", "12");

    shop.settings("tables: {parts: {as: parts_2}}");
    shop.runOnce();
    shop.assertMirroredAs("parts", "parts_2");
  }

  @Test
  void aSlotDroppedUnderARunPausesItsTablesForGood() {
    shop.sql(PLAIN.replace("%s", "parts"));
    shop.start();
    shop.awaitMirrored("parts");
    String slot = shop.slotName();
    shop.before(
        "attach",
        () -> {
          Await.until("the slot is free", () -> shop.slot("active").equals("f"));
          shop.sql(
              "DELETE FROM parts WHERE id = 1", "SELECT pg_drop_replication_slot('" + slot + "')");
        });
    shop.slot("pg_terminate_backend(active_pid)");
    shop.awaitPhase("parts", Phase.PAUSED);
    shop.sql("UPDATE parts SET id = 13");
    shop.stop();
    shop.wipeState();
    shop.settings("tables: {parts: {deletes: soft}}");
    shop.runOnce();

    shop.assertPaused("parts", "is gone");
    assertThat(shop.rows("silver.parts", "id", "_deleted")).containsExactly("12|false", "1|false");
    assertThat(shop.rowsWhere("bronze.parts", "_op = 'u'", "id")).containsExactly("13");
  }

  @Test
  void aTableThatWasLeftOutOrDroppedDoesNotGoOnAsIfNothingHappened() {
    shop.sql(
        PLAIN.replace("%s", "away"), PLAIN.replace("%s", "gone"), PLAIN.replace("%s", "stays"));
    shop.runOnce();
    shop.settings("source: {exclude: [away]}");
    shop.sql("DELETE FROM away WHERE id = 1", "DROP TABLE gone");
    shop.runOnce();
    assertThat(shop.status("away").phase()).isEqualTo(Phase.LEFT_OUT);
    shop.assertPaused("gone", "source.exclude");

    shop.settings("source: {exclude: [gone]}");
    shop.sql("INSERT INTO away VALUES (2)");
    shop.runOnce();
    shop.assertPaused("away", "left out");
    assertThat(shop.rows("silver.away", "id")).containsExactly("1", "12");
    assertThat(shop.status("gone").phase()).isEqualTo(Phase.LEFT_OUT);

    shop.settings("source: {exclude: [gone]}\ntables: {away: {as: back}}");
    shop.runOnce();
    shop.assertMirroredAs("away", "back");
    shop.assertMirrored("stays");
  }

  @Test
  void aGeneratedColumnIsRightOrItsTablePauses() {
    String table =
        "CREATE TABLE %s (id int PRIMARY KEY, n int, triple int GENERATED ALWAYS AS (n * 3) %s); INSERT INTO %1$s VALUES (1, 2)";
    try (Scenario old = new Scenario(PostgresServer.shared(13));
        Scenario recent = new Scenario(PostgresServer.shared(18))) {
      old.sql(table.formatted("unlogged", "STORED"));
      recent.sql(table.formatted("unlogged", "VIRTUAL"), table.formatted("logged", "STORED"));
      for (Scenario each : List.of(old, recent)) {
        each.runOnce();
        each.sql("UPDATE unlogged SET n = 5");
        each.runOnce();
        each.assertPaused("unlogged", "`exclude`");
        assertThat(each.rows("silver.unlogged")).containsExactly("1|2|6");

        each.settings("tables: {unlogged: {as: plain, exclude: [triple]}}");
        each.runOnce();
        each.sql("UPDATE unlogged SET n = 7");
        each.runOnce();
        each.assertMirroredAs("unlogged", "plain", "id", "n");
      }
      recent.sql("UPDATE logged SET n = 5");
      recent.runOnce();
      assertThat(recent.history("logged", "id", "triple"))
          .containsExactly("1|6 closed", "1|15 open");
    }
  }
}
