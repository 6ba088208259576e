package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.pipeline.TableStatus.Phase;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.Engine;
import dev.laketail.testkit.MySqlServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** A snapshot without a lock hands over to the binlog with nothing lost. */
@ParameterizedClass(name = "{0}")
@MethodSource("dev.laketail.testkit.Engine$MySql#stock")
class MySqlSnapshotTest {
  @Parameter Engine.MySql engine;

  @Test
  void chunksFollowTheServersOrderOfKeys() {
    try (Scenario shop = new Scenario(engine.shared())) {
      shop.sql(
          """
          CREATE TABLE words (side enum('west', 'east'), k varchar(20) COLLATE utf8mb4_general_ci,
            v int, pad text, PRIMARY KEY (side, k))""",
          """
          INSERT INTO words SELECT 1 + g % 2, concat(elt(1 + g % 5, 'apple', 'Mango', 'épi', 'Zed', '\\''), g),
            0, repeat('p', 7000) FROM\s"""
              + engine.numbers(3000),
          engine.analyze("words"));
      shop.settings("source: {max_connections: 1}");
      Runnable change =
          () ->
              shop.sql(
                  "UPDATE words SET v = v + 1",
                  "UPDATE words SET k = upper(k) WHERE k LIKE '%0'",
                  "DELETE FROM words WHERE k LIKE '%7'",
                  "UPDATE words SET side = 3 - side WHERE k LIKE '%1'");
      shop.before("copyChunk", () -> shop.before("copyChunk", change));
      shop.runOnce();

      shop.assertMirrored("words");
      assertThat(shop.rows("silver.words", "v")).containsOnly("1");
      assertThat(shop.rows("gold.words_history", "_is_current")).containsOnly("true");
    }
  }

  @Test
  void aCommitThatIsLoggedAndNotYetVisibleIsNotLost() {
    try (MySqlServer server = engine.start();
        Scenario shop = new Scenario(server)) {
      String tables =
          """
          CREATE TABLE %1$s (id int PRIMARY KEY, v int); INSERT INTO %1$s VALUES (1, 0);
          CREATE TABLE %1$s_bag (v int); INSERT INTO %1$s_bag VALUES (0)""";
      shop.sql(tables.formatted("early"), tables.formatted("late"));
      if (!engine.isMariaDb()) {
        shop.sql("INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so'");
      }
      shop.settings("source: {include: ['early*']}");
      List<CompletableFuture<Void>> updates = new ArrayList<>();

      shop.before("attach", () -> updates.add(logWithoutShowing(server, shop, "early")));
      shop.runOnce();
      updates.get(0).join();
      shop.settings("");
      shop.before("follow", () -> updates.add(logWithoutShowing(server, shop, "late")));
      shop.runOnce();
      updates.get(1).join();
      shop.runOnce();

      shop.assertMirrored("early", "early_bag", "late", "late_bag");
      assertThat(shop.rows("silver.late")).containsExactly("1|1");
    }
  }

  @Test
  void aSnapshotOutlivesTheBinlogThatItStartedIn() {
    try (MySqlServer server = engine.start();
        Scenario shop = new Scenario(server)) {
      shop.sql(
          "CREATE TABLE slow (id int PRIMARY KEY, v int)",
          "INSERT INTO slow SELECT g, 0 FROM " + engine.numbers(3000));
      shop.settings("source: {max_rows_per_second: 1}");
      shop.start();
      shop.awaitPhase("slow", Phase.COPYING);
      shop.sql("UPDATE slow SET v = 1");
      server.purgeBinlog();
      shop.sql("DELETE FROM slow WHERE id = 1");
      Await.until("the changes are in bronze", () -> shop.status("slow").changes() == 3001);
      shop.stop();
      assertThat(shop.status("slow").phase()).isEqualTo(Phase.COPYING);

      shop.settings("");
      shop.runOnce();
      shop.assertMirrored("slow");
    }
  }

  /** The commit waits for a semi-synchronous replica that is not there, until a timeout. */
  private CompletableFuture<Void> logWithoutShowing(
      MySqlServer server, Scenario shop, String table) {
    String set = "SET GLOBAL rpl_semi_sync_" + (engine.isMariaDb() ? "master_" : "source_");
    shop.sql(
        set + "enabled = OFF",
        set + "wait_point = AFTER_SYNC",
        set + "timeout = 2000",
        set + "enabled = ON");
    List<String> end = server.binlogEnd();
    CompletableFuture<Void> update =
        CompletableFuture.runAsync(
            () ->
                shop.sql(
                    "BEGIN; UPDATE %1$s SET v = 1; UPDATE %1$s_bag SET v = 1; COMMIT"
                        .formatted(table)));
    Await.until("the update is logged", () -> update.isDone() || !server.binlogEnd().equals(end));
    return update;
  }
}
