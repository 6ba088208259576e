package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.pipeline.TableStatus.Phase;
import dev.laketail.pipeline.repair.Repair;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.Engine;
import dev.laketail.testkit.MySqlServer;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;

/** What the log has lost is read again, and only the differences enter the lake. */
class RepairTest extends OnEachSource {
  @Test
  void aLostLogIsRepairedUnlessThatWouldDeleteMuch() {
    for (String table : List.of("parts", "soft")) {
      shop.sql(parts(table));
    }
    shop.sql(
        "CREATE TABLE bag (v int)",
        engine.logWholeRows("bag"),
        "INSERT INTO bag VALUES (1), (1), (2)");
    for (String table : List.of("tenth", "more")) {
      shop.sql(
          "CREATE TABLE %1$s (id int PRIMARY KEY); INSERT INTO %1$s SELECT g FROM %2$s"
              .formatted(table, engine.numbers(1000)));
    }
    shop.settings("tables: {soft: {deletes: soft}}");
    shop.runOnce();
    change("parts");
    change("soft");
    shop.sql(
        "DELETE FROM bag; INSERT INTO bag VALUES (1), (2), (2)",
        "DELETE FROM tenth WHERE id <= 100",
        "DELETE FROM more WHERE id <= 101");
    if (engine.shared() instanceof MySqlServer server) {
      server.purgeBinlog();
    } else {
      shop.slot("pg_drop_replication_slot(slot_name)");
    }
    shop.runOnce();

    shop.assertRepaired("parts", engine instanceof Engine.Postgres ? "slot" : "binlog");
    assertOnlyDifferences("parts");
    assertThat(shop.metadata("silver.parts", Table::history)).as("what readers saw").hasSize(2);
    assertThat(shop.rows("silver.soft", "id", "v", "_deleted"))
        .containsExactly("1|0|true", "2|9|false", "3|0|false", "4|0|false");
    shop.assertMirrored("bag", "tenth");
    assertThat(shop.rowsWhere("bronze.bag", "_op IN ('c', 'u', 'd')", "_op", "v"))
        .containsExactly("c|2", "d|1");

    shop.assertWaitsForAccept("more", "delete 101 of 1,000 rows");
    assertThat(shop.resync("more").problem()).contains("--accept");
    assertThat(shop.rows("silver.more")).hasSize(1000);
    assertThat(shop.resyncAndAccept("more").repair()).isEqualTo(new Repair(0, 0, 101));
    shop.assertMirrored("more");
  }

  @Test
  void aTableGoesOnAfterItWasDroppedReplacedOrLeftOut() {
    Stream.of("dropped", "replaced", "omitted").forEach(table -> shop.sql(parts(table)));
    shop.runOnce();
    shop.settings("source: {exclude: [omitted, ghost, retired]}\nschema_changes: apply");
    shop.start();
    change("omitted");
    shop.sql("DROP TABLE dropped", parts("late"), parts("ghost"), "ALTER TABLE ghost ADD n int");
    change("ghost");
    shop.sql(
        engine instanceof Engine.Postgres
            ? "ALTER TABLE replaced RENAME TO retired; ALTER TABLE ghost RENAME TO replaced"
            : "RENAME TABLE replaced TO retired, ghost TO replaced");
    Await.until("it is missed", () -> shop.status("dropped").phase() == Phase.DROPPED);
    assertThat(shop.status("dropped").problem()).contains("dropped", "keeps its data");
    assertThat(shop.rows("silver.dropped")).hasSize(3);
    assertThat(shop.status("omitted").phase()).isEqualTo(Phase.LEFT_OUT);
    shop.sql(parts("ghost"));
    change("ghost");
    shop.sql("ALTER TABLE ghost RENAME TO dropped");
    Await.until("it is back", () -> shop.status("dropped").phase() != Phase.DROPPED);
    Stream.of("dropped", "replaced", "late").forEach(shop::awaitMirrored);
    shop.stop();
    shop.settings("source: {exclude: [retired]}");
    shop.runOnce();

    List<String> tables = List.of("dropped", "replaced", "omitted");
    tables.forEach(this::assertOnlyDifferences);
    tables.forEach(table -> shop.sql("UPDATE " + table + " SET v = 1 WHERE id = 3"));
    shop.runOnce();
    for (String table : tables) {
      shop.assertMirrored(table);
      assertThat(shop.history(table, "id", "v", "_origin")).contains("3|1|log open");
    }
  }

  private static String parts(String table) {
    return "CREATE TABLE %1$s (id int PRIMARY KEY, v int); INSERT INTO %1$s VALUES (1, 0), (2, 0), (3, 0)"
        .formatted(table);
  }

  private void change(String table) {
    shop.sql(
        "DELETE FROM %1$s WHERE id = 1; UPDATE %1$s SET v = 9 WHERE id = 2; INSERT INTO %1$s (id, v) VALUES (4, 0)"
            .formatted(table));
  }

  private void assertOnlyDifferences(String table) {
    assertThat(shop.rowsWhere("bronze." + table, "_op IN ('c', 'u', 'd')", "_op", "id", "_origin"))
        .as(table)
        .containsExactly("c|4|repair", "d|1|repair", "u|2|repair");
    assertThat(shop.history(table, "id", "v", "_origin"))
        .containsExactly(
            "1|0|snapshot ended",
            "2|0|snapshot closed",
            "2|9|repair open",
            "3|0|snapshot open",
            "4|0|repair open");
  }
}
