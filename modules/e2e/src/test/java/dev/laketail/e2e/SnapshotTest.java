package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.pipeline.TableStatus.Phase;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.Engine;
import dev.laketail.testkit.Writers;
import org.junit.jupiter.api.Test;

/** The first snapshot hands over to the log with nothing lost or doubled. */
class SnapshotTest extends OnEachSource {
  @Test
  void tablesWithAndWithoutAKeyAreCopiedUnderConstantWrites() {
    fillWide();
    shop.sql(
        "CREATE TABLE bag (n int, v int)",
        engine.logWholeRows("bag"),
        "INSERT INTO bag SELECT g % 500, 0 FROM " + engine.numbers(2000));
    String writes =
        """
        BEGIN;
        UPDATE wide SET v = v + 1, id = -id WHERE id = %1$d * 37 %% 3000;
        DELETE FROM wide WHERE id = %1$d * 101 %% 3000;
        INSERT INTO wide VALUES (3000 + %1$d, 0, '');
        UPDATE bag SET v = v + 1 WHERE n = %1$d %% 500;
        DELETE FROM bag WHERE n = %1$d * 7 %% 500;
        INSERT INTO bag VALUES (%1$d %% 500, 0), (%1$d %% 500, 0);
        COMMIT
        """;
    try (Writers writers = new Writers(shop.database(), 1, writes::formatted)) {
      shop.start();
      shop.awaitPhase("wide", Phase.STREAMING);
      shop.awaitPhase("bag", Phase.STREAMING);
      writers.awaitMore(20);
    }
    shop.stop();
    shop.runOnce();

    shop.assertMirrored("wide", "bag");
  }

  @Test
  void aNewTableThatIsAlteredJustAfterItWasFoundIsPlannedAgain() {
    shop.sql("CREATE TABLE early (id int PRIMARY KEY)");
    shop.start();
    shop.awaitPhase("early", Phase.STREAMING);
    shop.before(
        "follow", () -> shop.sql("ALTER TABLE late ADD PRIMARY KEY (id), ADD n int DEFAULT 7"));
    shop.sql("CREATE TABLE late (id int, v int); INSERT INTO late VALUES (1, 0)");
    shop.awaitPhase("late", Phase.STREAMING);
    shop.sql("UPDATE late SET v = 1");

    shop.awaitMirrored("late");
  }

  @Test
  void aColumnRetypedDuringTheSnapshotLosesNoRow() {
    fillWide();
    shop.before(
        "copyChunk",
        () ->
            shop.sql(
                "ALTER TABLE wide %s, %s"
                    .formatted(engine.retype("id", "bigint"), engine.retype("v", "text"))));
    shop.runOnce();
    assertThat(shop.schemaList("wide")).containsExactly("WIDEN id APPROVED", "RETYPE v WAITING");

    shop.approve("wide");
    shop.runOnce();
    shop.assertMirrored("wide");
  }

  @Test
  void aStoppedSnapshotResumesWithoutReadingItsChunksAgain() {
    fillWide();
    shop.settings("source: {max_connections: 1, max_rows_per_second: 1000}");
    shop.start();
    Await.until(
        "a chunk is stored",
        () -> shop.status("wide") != null && shop.status("wide").copiedRows() > 1100);
    shop.stop();
    assertThat(shop.status("wide").phase()).isEqualTo(Phase.COPYING);
    assertThat(shop.status("wide").copiedRows()).isBetween(1L, 2999L);

    shop.sql("DELETE FROM wide WHERE id = 1", "UPDATE wide SET v = 5 WHERE id IN (2, 2999)");
    shop.settings("");
    shop.runOnce();
    shop.assertMirrored("wide");
    assertThat(shop.rowsWhere("bronze.wide", "_op = 'r' AND id > 2 AND id < 2999", "id"))
        .hasSize(2996);
  }

  @Test
  void theLogDrainsIntoBronzeWhileACappedSnapshotCrawls() {
    fillWide();
    shop.sql("CREATE TABLE quick (id int PRIMARY KEY)");
    shop.settings("source: {include: [quick]}");
    shop.runOnce();
    shop.settings("source: {max_rows_per_second: 1}");
    shop.start();
    shop.awaitPhase("wide", Phase.COPYING);
    shop.sql("UPDATE wide SET v = 1 WHERE id <= 10", "INSERT INTO quick VALUES (1)");
    shop.awaitMirrored("quick");
    assertThat(shop.status("wide").changes()).isEqualTo(10);
    assertThat(shop.status("wide").copiedRows()).isLessThan(1000);
    shop.stop();

    shop.settings("");
    shop.runOnce();
    shop.assertMirrored("wide");
  }

  /** Enough for several chunks. */
  private void fillWide() {
    boolean postgres = engine instanceof Engine.Postgres;
    shop.sql(
        "CREATE TABLE wide (id int PRIMARY KEY, v int, pad text)"
            + (postgres ? " WITH (fillfactor = 10)" : ""),
        "INSERT INTO wide SELECT g, 0, repeat('p', %d) FROM %s"
            .formatted(postgres ? 500 : 7000, engine.numbers(3000)),
        engine.analyze("wide"));
  }
}
