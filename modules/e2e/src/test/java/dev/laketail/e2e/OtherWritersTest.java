package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import dev.laketail.pipeline.TableStatus.Phase;
import dev.laketail.pipeline.repair.Verification;
import dev.laketail.pipeline.repair.Verification.Difference;
import dev.laketail.testkit.Await;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Other programs write to the lake, and laketail stays right or says why it cannot. */
class OtherWritersTest {
  @AutoClose private final Scenario shop = new Scenario();

  @ParameterizedTest
  @ValueSource(strings = {"stopped", "wiped", "running"})
  void silverAndHistoryOutliveCompactionExpiryRollbackAndDrop(String laketail) {
    List<String> tables = List.of("compacted", "rewound", "dropped");
    for (String table : tables) {
      shop.sql(
          "CREATE TABLE %1$s (id int PRIMARY KEY, v int); INSERT INTO %1$s VALUES (1, 0), (2, 0), (3, 0)"
              .formatted(table));
    }
    shop.runOnce();
    tables.forEach(table -> shop.sql("UPDATE " + table + " SET v = 1 WHERE id = 1"));
    shop.runOnce();
    if (laketail.equals("running")) {
      shop.start();
      tables.forEach(table -> shop.sql("UPDATE " + table + " SET v = v"));
      tables.forEach(
          table ->
              Await.until(
                  "the run is at work",
                  () -> shop.status(table) != null && shop.status(table).changes() == 4));
    }

    for (String table : List.of("bronze.compacted", "silver.compacted", "gold.compacted_history")) {
      shop.spark(
          "CALL system.rewrite_data_files(table => '%s', options => map('rewrite-all', 'true'))"
              .formatted(table));
      shop.spark(
          "CALL system.expire_snapshots(table => '%s', older_than => TIMESTAMP '2999-01-01', retain_last => 1)"
              .formatted(table));
    }
    rollBack("silver.rewound");
    shop.spark("DROP TABLE silver.dropped");
    tables.forEach(
        table ->
            shop.sql(
                "UPDATE " + table + " SET v = 2 WHERE id = 2",
                "DELETE FROM " + table + " WHERE id = 3"));
    if (laketail.equals("running")) {
      tables.forEach(table -> Await.until("the delete", () -> shop.status(table).rows() == 2));
      tables.forEach(shop::awaitMirrored);
      shop.stop();
    } else {
      if (laketail.equals("wiped")) {
        shop.wipeState();
      }
      shop.runOnce();
    }

    for (String table : tables) {
      shop.assertMirrored(table);
      assertThat(shop.history(table, "id", "v"))
          .containsExactly("1|0 closed", "1|1 open", "2|0 closed", "2|2 open", "3|0 ended");
    }
  }

  @Test
  void anIdleTableIsRestoredAfterARollbackAnEditOrADrop() {
    shop.sql("CREATE TABLE idle (id int PRIMARY KEY); INSERT INTO idle VALUES (1)");
    shop.runOnce();
    shop.sql("UPDATE idle SET id = 2");
    shop.runOnce();
    rollBack("silver.idle");
    shop.runOnce();
    shop.assertMirrored("idle");
    shop.spark("UPDATE silver.idle SET id = 7");
    shop.runOnce();
    shop.assertMirrored("idle");
    shop.spark("DROP TABLE gold.idle_history");
    shop.runOnce();
    assertThat(shop.history("idle", "id")).containsExactly("1 ended", "2 open");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void verifyReportsWhatAnotherEngineChangedInSilver(boolean running) {
    shop.sql(
        "CREATE TABLE parts (id int PRIMARY KEY, v int); INSERT INTO parts VALUES (1, 0), (2, 0)");
    shop.runOnce();
    if (running) {
      shop.start();
      shop.catchUp();
    }
    shop.spark("UPDATE silver.parts SET v = 7 WHERE id = 2");

    Verification found = shop.verify("parts").verification();
    assertThat(found.note()).contains("Another program");
    assertThat(found.examples())
        .containsExactly(
            new Difference(Verification.Kind.DIFFERS, Map.of("id", "2"), List.of("v")));
    shop.assertMirrored("parts");
    assertThat(shop.bronze("parts", "_op")).containsExactly("r", "r");
    assertThat(shop.verify("parts").verification().differingRows()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBronzeTableThatWasRolledBackPauses(boolean running) {
    shop.sql("CREATE TABLE parts (id int PRIMARY KEY); INSERT INTO parts VALUES (1)");
    shop.runOnce();
    shop.sql("INSERT INTO parts VALUES (2)");
    shop.start();
    shop.awaitMirrored("parts");
    if (!running) {
      shop.stop();
      shop.wipeState();
    }
    rollBack("bronze.parts");
    shop.sql("INSERT INTO parts VALUES (3)");
    if (running) {
      shop.awaitPhase("parts", Phase.PAUSED);
      shop.stop();
    }
    shop.runOnce();

    shop.assertPaused("parts", "rolled its bronze table back");
    assertThat(shop.rows("silver.parts")).containsExactly("1", "2");
    shop.settings("tables: {parts: {as: parts_2}}");
    shop.runOnce();
    shop.assertMirroredAs("parts", "parts_2");
  }

  @Test
  void aDroppedBronzeTableEndsTheRunAndItsRemedyWorks() {
    shop.sql("CREATE TABLE parts (id int PRIMARY KEY); INSERT INTO parts VALUES (1)");
    shop.start();
    shop.awaitMirrored("parts");
    shop.spark("DROP TABLE bronze.parts");
    shop.sql("UPDATE parts SET id = 2");
    assertThatThrownBy(shop::awaitEnd).hasMessageContaining("Drop its silver and history");
    assertThatThrownBy(shop::runOnce).hasMessageContaining("which has such a table");

    shop.spark("DROP TABLE silver.parts");
    shop.spark("DROP TABLE gold.parts_history");
    shop.runOnce();
    shop.assertMirrored("parts");
  }

  @Test
  void aStalledWriterIsFencedByItsSuccessor() {
    shop.sql("CREATE TABLE parts (id int PRIMARY KEY, v int); INSERT INTO parts VALUES (1, 0)");
    shop.runOnce();
    shop.sql("UPDATE parts SET v = 1");
    CompletableFuture<Void> stalled = new CompletableFuture<>();
    CompletableFuture<Void> resumed = new CompletableFuture<>();
    shop.before(
        "audit",
        () -> {
          stalled.complete(null);
          resumed.join();
        });
    shop.start();
    stalled.join();
    shop.slot("pg_terminate_backend(active_pid)");

    // Like a second machine, it shares the catalog and the files, and not the lock.
    try (Scenario successor = shop.neighbour()) {
      successor.settings(
          "lake: {catalog: {uri: 'jdbc:sqlite:%s/catalog.db'}}".formatted(shop.lake()));
      successor.lake().toFile().mkdirs();
      shop.sql("UPDATE parts SET v = 2");
      successor.startOnce();
      successor.awaitEnd();
    } finally {
      resumed.complete(null);
    }

    assertThatThrownBy(shop::awaitEnd)
        .cause()
        .isInstanceOfSatisfying(
            LaketailException.class, e -> assertThat(e.kind()).isEqualTo(Kind.FENCED));
    shop.assertMirrored("parts");
    assertThat(shop.bronze("parts", "_op", "v")).containsExactly("r|0", "u|1", "u|2");
  }

  /** Goes back to the first snapshot that has rows. */
  private void rollBack(String table) {
    String first =
        shop.spark(
                "SELECT snapshot_id FROM %s.snapshots WHERE summary['total-records'] > 0 ORDER BY committed_at LIMIT 1"
                    .formatted(table))
            .get(0);
    shop.spark("CALL system.rollback_to_snapshot('%s', %s)".formatted(table, first));
  }
}
