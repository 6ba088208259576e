package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.PostgresServer;
import java.util.List;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;

/** Bronze alone gives the same silver and history, or those of other settings. */
class RebuildTest {
  private static final String[] STAMPED = {
    "id", "v", "tier", "_valid_from", "_valid_to", "_commit_order", "_origin"
  };

  @Test
  void aRebuildNeedsNoSourceAndGivesWhatWasDerivedLive() {
    try (PostgresServer server = PostgresServer.start(PostgresServer.newestVersion());
        Scenario shop = new Scenario(server)) {
      shop.settings("schema_changes: apply");
      fill(shop);
      shop.sql("ALTER TABLE parts ADD tier int DEFAULT 3", "UPDATE parts SET v = 2");
      shop.runOnce();
      List<String> history = shop.rows("gold.parts_history", STAMPED);
      int commits = shop.metadata("silver.parts", Table::history).size();
      shop.wipeState();
      server.crash();

      assertThat(shop.rebuild("parts").problem()).isNull();
      server.restart();
      shop.assertMirrored("parts");
      assertThat(shop.rows("gold.parts_history", STAMPED)).isEqualTo(history);
      assertThat(shop.metadata("silver.parts", Table::history)).hasSize(commits + 1);
    }
  }

  @Test
  void aRunTakesOverTheSettingsOfARebuild() {
    try (Scenario shop = new Scenario()) {
      shop.settings("tables: {parts: {history: false}}");
      fill(shop);
      shop.start();
      shop.catchUp();
      shop.settings("tables: {parts: {deletes: soft, partition_by: [v]}}");
      shop.rebuild("parts");
      assertThat(shop.rows("silver.parts", "id", "v", "_deleted"))
          .containsExactly("1|1|false", "2|0|true", "3|0|false");
      assertThat(shop.metadata("silver.parts", Table::spec).fields()).hasSize(1);

      shop.sql("DELETE FROM parts WHERE id = 3");
      shop.catchUp();
      assertThat(shop.rowsWhere("silver.parts", "v = 0", "id", "_deleted"))
          .containsExactly("2|true", "3|true");
      assertThat(shop.history("parts", "id", "v"))
          .containsExactly("1|0 closed", "1|1 open", "2|0 ended", "3|0 ended");
    }
  }

  private static void fill(Scenario shop) {
    shop.sql(
        "CREATE TABLE parts (id int PRIMARY KEY, v int); INSERT INTO parts VALUES (1, 0), (2, 0), (3, 0)");
    shop.runOnce();
    shop.sql("UPDATE parts SET v = 1 WHERE id = 1", "DELETE FROM parts WHERE id = 2");
    shop.runOnce();
  }
}
