package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Each setting of a table has its effect, also when it is changed later. */
class TableSettingsTest extends OnEachSource {
  @Test
  void deleteAndHistorySettingsApplyAndTheirChangeRebuildsTheTable() {
    List<String> tables = List.of("soft", "ignoring", "tracking", "flat");
    for (String table : tables) {
      shop.sql(
          "CREATE TABLE %1$s (id int PRIMARY KEY, v text, seen int); INSERT INTO %1$s VALUES (1, 'a', 0), (2, 'b', 0)"
              .formatted(table));
    }
    shop.settings(
        """
        tables:
          soft: {deletes: soft}
          ignoring: {history: {ignore: [seen]}}
          tracking: {history: {track: [v]}}
          flat: {history: false}
        """);
    shop.runOnce();
    for (String table : tables) {
      shop.sql(
          "UPDATE " + table + " SET seen = 1 WHERE id = 1",
          "UPDATE " + table + " SET v = 'c' WHERE id = 1",
          "UPDATE " + table + " SET seen = 2 WHERE id = 1",
          "DELETE FROM " + table + " WHERE id = 2");
    }
    shop.runOnce();

    assertThat(shop.rows("silver.soft", "id", "v", "_deleted"))
        .containsExactly("1|c|false", "2|b|true");
    for (String table : List.of("ignoring", "tracking")) {
      shop.assertMirrored(table);
      assertThat(shop.history(table, "id", "v", "seen"))
          .containsExactly("1|a|1 closed", "1|c|2 open", "2|b|0 ended");
    }
    assertThat(shop.rows("silver.flat")).containsExactly("1|c|2");
    assertThatThrownBy(() -> shop.rows("gold.flat_history")).hasMessageContaining("NoSuchTable");

    shop.settings("tables: {flat: {deletes: soft}, tracking: {partition_by: [v]}}");
    shop.runOnce();
    shop.assertMirrored("soft", "ignoring", "tracking");
    assertThat(shop.rows("silver.flat", "id", "v", "_deleted"))
        .containsExactly("1|c|false", "2|b|true");
    for (String table : tables) {
      assertThat(shop.history(table, "id", "v", "seen"))
          .containsExactly(
              "1|a|0 closed", "1|a|1 closed", "1|c|1 closed", "1|c|2 open", "2|b|0 ended");
    }

    shop.sql("TRUNCATE flat", "INSERT INTO flat VALUES (2, 'back', 0)");
    shop.runOnce();
    assertThat(shop.rows("silver.flat", "id", "v", "_deleted"))
        .containsExactly("1|c|true", "2|back|false");
  }

  @Test
  void aKeyFromTheSettingsChainsVersionsAndCanBeCorrected() {
    shop.sql(
        "CREATE TABLE seats (hall int, seat int, guest text)",
        engine.logWholeRows("seats"),
        "INSERT INTO seats VALUES (1, 7, 'Ada')");
    shop.settings("tables: {seats: {as: places, key: [seat]}}");
    shop.runOnce();
    shop.sql("UPDATE seats SET guest = 'Bo'", "INSERT INTO seats VALUES (2, 7, 'Cy')");
    shop.runOnce();
    shop.assertPaused("places", "Correct the table's settings");
    assertThat(shop.history("places", "seat", "guest"))
        .containsExactly("7|Ada closed", "7|Bo open");

    shop.settings("tables: {seats: {as: places, key: [hall, seat]}}");
    shop.runOnce();
    shop.assertMirroredAs("seats", "places");
  }

  @Test
  void aKeyThatTheLogDoesNotSendStillFindsItsRows() {
    shop.sql(
        "CREATE TABLE badges (id int PRIMARY KEY, code int, v text)",
        "INSERT INTO badges VALUES (1, 10, 'a'), (2, 20, 'b'), (3, 30, 'c')");
    shop.settings("tables: {badges: {key: [code]}}");
    shop.runOnce();
    shop.sql(
        "UPDATE badges SET code = 30 - code WHERE id < 3",
        "DELETE FROM badges WHERE id = 3",
        "UPDATE badges SET id = 9 WHERE id = 1");
    shop.runOnce();

    shop.assertMirrored("badges");
    assertThat(shop.history("badges", "code", "id"))
        .containsExactly(
            "10|1 closed", "10|2 open", "20|2 closed", "20|1 closed", "20|9 open", "30|3 ended");
  }
}
