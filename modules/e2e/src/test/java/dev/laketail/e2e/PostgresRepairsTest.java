package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.pipeline.TableStatus.GapStatus;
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
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the log cannot tell is repaired, and what brings no values costs no repair. */
class PostgresRepairsTest {
  private static final String PLAIN =
      "CREATE TABLE %s (id int PRIMARY KEY, a text, b int); INSERT INTO %s VALUES (1, 'first', 3), (12, 'second', 4)";
  private static final String PARTITIONED =
      """
      CREATE TABLE %s (id int PRIMARY KEY, a text, b int) PARTITION BY RANGE (id);
      CREATE TABLE %s_low PARTITION OF %s FOR VALUES FROM (0) TO (10);
      CREATE TABLE %s_high PARTITION OF %s FOR VALUES FROM (10) TO (100);
      INSERT INTO %s VALUES (1, 'first', 3), (12, 'second', 4)
      """;

  /**
   * In the statements, %s is the table and %p is the lake's publication. The cause is null if there
   * must be no gap, and empty if that depends on when laketail looks.
   */
  private record Case(String table, String setup, String change, String cause) {}

  private static final List<Case> CASES =
      List.of(
          new Case("defaulted", PLAIN, "ALTER TABLE %s ADD tier text DEFAULT 'tin'", "column"),
          new Case("computed", PLAIN, "ALTER TABLE %s ADD luck float8 DEFAULT random()", "column"),
          new Case("rewritten", PLAIN, "ALTER TABLE %s ALTER b TYPE int USING b * 7", "rewritten"),
          new Case("widened", PLAIN, "ALTER TABLE %s ALTER b TYPE bigint USING b * 100", "type"),
          new Case(
              "retyped",
              PLAIN,
              "ALTER TABLE %s ALTER id TYPE bigint, ALTER b TYPE numeric(10, 3)",
              "type"),
          new Case("renamed", PLAIN, "ALTER TABLE %s RENAME a TO c", null),
          new Case("grown", PLAIN, "ALTER TABLE %s ADD note text", null),
          new Case("shrunk", PLAIN, "ALTER TABLE %s DROP a", null),
          new Case("readded", PLAIN, "ALTER TABLE %s DROP b; ALTER TABLE %s ADD b int", ""),
          new Case("unlocked", PLAIN, "ALTER TABLE %s DROP CONSTRAINT %s_pkey", ""),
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
          new Case("detached", PARTITIONED, "ALTER TABLE %s DETACH PARTITION %s_low", "partition"),
          new Case("pruned", PARTITIONED, "DROP TABLE %s_low", "partition"),
          new Case(
              "extended",
              PARTITIONED,
              "CREATE TABLE %s_more (LIKE %s); INSERT INTO %s_more VALUES (150); ALTER TABLE %s ATTACH PARTITION %s_more FOR VALUES FROM (100) TO (200)",
              "partition"));

  @AutoClose private final Scenario shop = new Scenario();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyTableEndsEqualToTheSourceAndStreamsAgain(boolean running) {
    shop.settings("schema_changes: apply");
    shop.sql(PLAIN.replace("%s", "bystander"));
    CASES.forEach(each -> shop.sql(each.setup().replace("%s", each.table())));
    shop.runOnce();

    if (running) {
      shop.start();
    }
    String publication = shop.slotName();
    for (Case each : CASES) {
      shop.sql(
          "INSERT INTO " + each.table() + " (id, b) VALUES (5, 5)",
          each.change().replace("%s", each.table()).replace("%p", publication),
          "INSERT INTO " + each.table() + " (id, b) VALUES (50, 50)");
    }
    if (running) {
      for (Case each : CASES) {
        List<String> expected = Scenario.lines(shop.database().canonicalRows(each.table()));
        // The single run below spares the wait for a table that rests between two repairs.
        Await.until(
            each.table() + " has caught up",
            () ->
                shop.status(each.table()).phase() == Phase.REPAIRING
                    || shop.rows("silver." + each.table()).equals(expected));
      }
      shop.stop();
    }
    shop.runOnce();

    assertThat(shop.status("bystander").gap()).isNull();
    for (Case each : CASES) {
      assertMirrored(each.table());
      GapStatus gap = shop.status(each.table()).gap();
      if (each.cause() == null) {
        assertThat(gap).as(each.table()).isNull();
      } else if (!each.cause().isEmpty()) {
        assertThat(gap.reason()).as(each.table()).contains(each.cause());
      }
      assertThat(shop.rowsWhere("bronze." + each.table(), "_origin = 'log' and _op = 'c'", "id"))
          .as(each.table())
          .contains("5");
    }
    if (running) {
      return;
    }
    assertThat(shop.history("rewritten", "id", "b"))
        .containsExactly(
            "1|3 closed",
            "1|21 open",
            "5|5 closed",
            "5|35 open",
            "12|4 closed",
            "12|28 open",
            "50|50 open");
    assertThat(shop.history("emptied", "id"))
        .containsExactly("1 ended", "5 ended", "12 open", "50 open");

    CASES.forEach(each -> shop.sql("UPDATE " + each.table() + " SET b = 77 WHERE id = 50"));
    shop.runOnce();
    CASES.forEach(each -> assertMirrored(each.table()));
    assertThat(shop.rowsWhere("bronze.replaced", "_origin = 'log' and _op = 'u'", "b"))
        .containsExactly("77");
  }

  @Test
  void aSingleRunRepairsAnUpdateThatItsSessionHasNotYetReported() throws SQLException {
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
    shop.assertMirrored("notes");
    assertThat(shop.status("notes").gap().reason()).contains("updated or deleted");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT pg_drop_replication_slot('%s')",
        "SELECT pg_drop_replication_slot('%s'), pg_create_logical_replication_slot('%s', 'pgoutput')",
        "SELECT pg_replication_slot_advance('%s', pg_current_wal_lsn())",
        "DROP PUBLICATION %s"
      })
  void aLostLogIsRepairedByItsDifferences(String loss) {
    shop.sql(PLAIN.replace("%s", "parts"));
    shop.runOnce();
    shop.sql(
        "DELETE FROM parts WHERE id = 1",
        loss.replace("%s", shop.slotName()),
        "INSERT INTO parts VALUES (2)");
    shop.runOnce();

    shop.assertMirrored("parts");
    assertThat(shop.status("parts").gap().reason()).contains(shop.slotName());
    assertThat(shop.history("parts", "id")).containsExactly("1 ended", "2 open", "12 open");
  }

  @Test
  void aSlotDroppedUnderARunIsRepairedAndTheLogFlowsAgain() {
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
    Await.until("the gap is found", () -> shop.status("parts").gap() != null);
    shop.awaitMirrored("parts");
    shop.sql("UPDATE parts SET id = 13");
    shop.awaitMirrored("parts");

    assertThat(shop.status("parts").gap().reason()).contains("is gone");
    assertThat(shop.rowsWhere("bronze.parts", "_origin = 'log' and _op = 'u'", "id"))
        .containsExactly("13");
  }

  @Test
  void aTableThatWasLeftOutOrRenamedGoesOnWhenItIsBack() {
    shop.sql(
        PLAIN.replace("%s", "away"), PLAIN.replace("%s", "gone"), PLAIN.replace("%s", "stays"));
    shop.runOnce();
    shop.settings("source: {exclude: [away, hidden]}");
    shop.sql("DELETE FROM away WHERE id = 1", "ALTER TABLE gone RENAME TO hidden");
    shop.runOnce();
    assertThat(shop.status("away").phase()).isEqualTo(Phase.LEFT_OUT);
    assertThat(shop.status("gone").phase()).isEqualTo(Phase.DROPPED);
    assertThat(shop.rows("silver.gone", "id")).containsExactly("1", "12");

    shop.settings("");
    shop.sql(
        "INSERT INTO away VALUES (2); DELETE FROM hidden", "ALTER TABLE hidden RENAME TO gone");
    shop.runOnce();
    shop.assertMirrored("away", "gone", "stays");
  }

  @ParameterizedTest
  @CsvSource({"13, STORED", "18, VIRTUAL"})
  void aGeneratedColumnThatTheLogLacksIsRightInEveryVersion(int version, String kind) {
    try (Scenario plant = new Scenario(PostgresServer.shared(version))) {
      plant.sql(
          "CREATE TABLE g (id int PRIMARY KEY, n int, triple int GENERATED ALWAYS AS (n * 3) "
              + kind
              + "); INSERT INTO g VALUES (1, 2)");
      plant.runOnce();
      plant.sql("UPDATE g SET n = 5", "UPDATE g SET n = NULL", "INSERT INTO g VALUES (2, 1)");
      plant.runOnce();

      assertThat(plant.history("g", "id", "triple"))
          .containsExactly("1|6 closed", "1|15 closed", "1|~ open", "2|3 open");
      assertThat(plant.status("g").gap()).isNull();
    }
  }

  @Test
  void aGeneratedColumnOfALargeUnchangedValueIsRepairedRowByRow() {
    try (Scenario old = new Scenario(PostgresServer.shared(13))) {
      old.sql(
          "CREATE TABLE g (id int PRIMARY KEY, n int, body text, size int GENERATED ALWAYS AS (length(body) + n) STORED)",
          "ALTER TABLE g ALTER body SET STORAGE EXTERNAL",
          "INSERT INTO g SELECT g, 0, repeat('b', 9000) FROM generate_series(1, 3) g");
      old.runOnce();
      old.sql("UPDATE g SET n = 1 WHERE id < 3", "UPDATE g SET id = 9 WHERE id = 2");
      old.runOnce();

      old.assertRepaired("g", "generated");
      assertThat(old.rows("silver.g", "id", "size")).containsExactly("1|9001", "3|9000", "9|9001");
    }
  }

  /** History also keeps the columns that were dropped. */
  private void assertMirrored(String table) {
    String[] columns =
        shop.columns("silver." + table).stream().map(c -> c.split(" ")[0]).toArray(String[]::new);
    assertThat(shop.status(table).phase()).as("%s", shop.status(table)).isEqualTo(Phase.STREAMING);
    assertThat(Scenario.lines(shop.database().canonicalRows(table)))
        .as(table)
        .isEqualTo(shop.rows("silver." + table))
        .isEqualTo(shop.rowsWhere("gold." + table + "_history", "_is_current = true", columns));
  }
}
