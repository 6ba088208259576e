package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.pipeline.TableStatus.Phase;
import dev.laketail.testkit.Await;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What PostgreSQL's locks, rewrites and large values do to a first snapshot. */
class PostgresSnapshotTest {
  /** Enough for several chunks. */
  private static final String FILL_WIDE =
      """
      CREATE TABLE wide (id int PRIMARY KEY, v int, pad text) WITH (fillfactor = 10);
      INSERT INTO wide SELECT g, 0, repeat('p', 500) FROM generate_series(1, 3000) g
      """;

  @AutoClose private final Scenario shop = new Scenario();

  @Test
  void aMigrationThatTheStartWaitsForIsPartOfTheTables() throws SQLException {
    shop.sql(
        "CREATE TABLE keyed (id int, v int); INSERT INTO keyed VALUES (1, 0)",
        "CREATE TABLE wider (id int PRIMARY KEY); INSERT INTO wider VALUES (1)",
        "CREATE TABLE retyped (id int PRIMARY KEY, v int); INSERT INTO retyped VALUES (1, 0)",
        "CREATE TABLE people (id int PRIMARY KEY, card text); INSERT INTO people VALUES (1, 'x')");
    shop.settings("tables: {people: {exclude: [card]}}");
    try (Connection migration =
        shop.begin(
            """
            ALTER TABLE keyed ADD PRIMARY KEY (id);
            ALTER TABLE wider ADD n int DEFAULT 7;
            ALTER TABLE retyped ALTER v TYPE text;
            ALTER TABLE people RENAME card TO pan
            """)) {
      shop.startOnce();
      migration.commit();
    }
    shop.awaitEnd();
    assertThat(shop.status("people").phase()).isEqualTo(Phase.BLOCKED);
    assertThat(shop.status("people").problem()).contains("no column card");

    shop.sql("UPDATE keyed SET v = 1", "UPDATE retyped SET v = 'one'");
    shop.settings("tables: {people: {exclude: [pan]}}");
    shop.runOnce();
    shop.assertMirrored("keyed", "wider", "retyped");
    shop.assertMirroredAs("people", "people", "id");
  }

  @Test
  void changesBetweenChunksAreMendedByTheLog() {
    shop.sql(
        "CREATE EXTENSION citext",
        "CREATE TABLE words (k citext PRIMARY KEY, v int, body text) WITH (fillfactor = 10)",
        "ALTER TABLE words ALTER body SET STORAGE EXTERNAL",
        "INSERT INTO words SELECT 'Éclair' || g, 0, repeat('b', CASE WHEN g % 50 = 0 THEN 3000 ELSE 500 END) FROM generate_series(1, 3000) g");
    shop.settings("source: {max_connections: 1}");
    Runnable change =
        () ->
            shop.sql(
                "UPDATE words SET v = v + 1",
                "UPDATE words SET k = upper(k) WHERE k::text LIKE '%00'",
                "DELETE FROM words WHERE k::text LIKE '%7'",
                "VACUUM words",
                "UPDATE words SET k = k || 'x' WHERE k::text LIKE '%50'");
    shop.before("copyChunk", () -> shop.before("copyChunk", change));
    shop.runOnce();

    shop.assertMirrored("words");
    assertThat(shop.rows("silver.words", "v")).containsOnly("1");
    assertThat(shop.rows("gold.words_history", "_is_current")).containsOnly("true");
  }

  @ParameterizedTest
  @ValueSource(strings = {"VACUUM FULL wide", "ALTER TABLE wide ALTER v TYPE bigint USING id"})
  void aTableRewrittenBetweenChunksIsReadAgain(String rewrite) {
    shop.sql(FILL_WIDE);
    shop.settings("source: {max_connections: 1}");
    shop.before(
        "copyChunk",
        () ->
            shop.before("copyChunk", () -> shop.sql("DELETE FROM wide WHERE id <= 1200", rewrite)));
    shop.runOnce();

    shop.assertMirrored("wide");
    assertThat(shop.status("wide").rows()).isEqualTo(1800);
  }

  @Test
  void aNewSlotWaitsForAnOpenTransactionAndGetsItsRows() throws SQLException {
    shop.sql("CREATE TABLE held (id int PRIMARY KEY)");
    try (Connection open = shop.begin("INSERT INTO held VALUES (1)")) {
      shop.startOnce();
      Await.until(
          "the slot waits",
          () -> "1".equals(shop.slot("cardinality(pg_blocking_pids(active_pid))")));
      open.commit();
    }
    shop.awaitEnd();
    assertThat(shop.bronze("held", "_op", "id")).containsExactly("r|1");
    shop.assertMirrored("held");
  }

  @Test
  void aLockedNewTableHoldsUpNoOtherAndIsNotForgotten() throws SQLException {
    shop.sql("CREATE TABLE free (id int PRIMARY KEY)");
    shop.runOnce();
    shop.sql("CREATE TABLE busy (id int PRIMARY KEY)", "INSERT INTO free VALUES (1)");
    try (Connection loader = shop.begin("LOCK busy; INSERT INTO busy VALUES (1)")) {
      shop.start();
      shop.awaitMirrored("free");
      shop.stop();

      CompletableFuture<Void> retried = new CompletableFuture<>();
      shop.before("follow", () -> shop.before("follow", () -> retried.complete(null)));
      shop.startOnce();
      Await.until("the single run tries again", retried::isDone);
      loader.commit();
    }
    shop.awaitEnd();
    shop.assertMirrored("busy");
  }

  @Test
  void tablesAreAddedBetweenRunsAndWhileRunning() {
    shop.sql("CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (1)");
    shop.runOnce();
    shop.sql("CREATE TABLE heir (PRIMARY KEY (id)) INHERITS (parent); INSERT INTO heir VALUES (2)");
    shop.start();
    shop.awaitMirrored("heir");
    shop.sql(
        "CREATE TABLE fresh (n int); ALTER TABLE fresh REPLICA IDENTITY FULL; INSERT INTO fresh VALUES (1), (1)",
        "UPDATE parent SET id = id + 10");
    shop.before("copyExactly", () -> shop.sql("INSERT INTO fresh VALUES (2)"));
    shop.awaitMirrored("fresh");
    shop.sql("UPDATE fresh SET n = n + 1");
    shop.awaitMirrored("fresh");
    shop.stop();

    shop.assertMirrored("heir");
    shop.assertMirroredAs("ONLY parent", "parent");
  }
}
