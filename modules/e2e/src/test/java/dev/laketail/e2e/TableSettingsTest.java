package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laketail.testkit.Spark;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Each setting of a table has its effect, also when it is changed later. */
class TableSettingsTest {
  @AutoClose private final Scenario shop = new Scenario();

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
        "CREATE TABLE seats (hall int, seat int, guest text); ALTER TABLE seats REPLICA IDENTITY FULL",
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

  @Test
  void rowsMoveBetweenThePartitionsOfEveryTransform() {
    List<String> terms =
        List.of(
            "zone",
            "day",
            "at",
            "wall",
            "cost",
            "open",
            "tag",
            "'year(day)', 'month(at)', 'day(wall)'",
            "'hour(at)'",
            "'bucket(3, id)', 'bucket(3, zone)', 'bucket(2, cost)', 'bucket(2, at)', 'bucket(2, tag)'",
            "'truncate(10, id)', 'truncate(2, zone)', 'truncate(50, cost)', 'truncate(1, tag)'");
    StringJoiner settings = new StringJoiner(", ", "tables: {", "}");
    List<String> tables = IntStream.range(0, terms.size()).mapToObj(i -> "split" + i).toList();
    for (int i = 0; i < terms.size(); i++) {
      settings.add("%s: {partition_by: [%s]}".formatted(tables.get(i), terms.get(i)));
      shop.sql(
          """
          CREATE TABLE %1$s (id int PRIMARY KEY, zone text, day date, at timestamptz, wall timestamp,
            cost numeric(6,2), open bool, tag bytea);
          INSERT INTO %1$s VALUES
            (-7, '../a b/%%2F=é🦆', '1969-12-31', '1969-12-31 23:59:59.9Z', '1900-01-01', -0.01, true, '\\x00ff'),
            (0, '', 'infinity', '-infinity', 'infinity', 'NaN', false, ''),
            (1, 'null', '0044-03-15', '2027-01-02 08:15Z', '2027-01-02 08:15', 9999.99, true, '\\x2f'),
            (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
            (3, repeat('long', 200), '2027-01-02', '2027-01-02Z', '2027-01-02', 0, false, '\\x01')
          """
              .formatted(tables.get(i)));
    }
    shop.settings(settings.toString());
    shop.runOnce();
    for (String table : tables) {
      shop.sql(
          "INSERT INTO %1$s SELECT id + 100, zone, day, at, wall, cost, open, tag FROM %1$s"
              .formatted(table),
          "UPDATE %s SET zone = 's', day = day - 400, at = at + '50 days', cost = 1, open = NULL WHERE id IN (-7, 1)"
              .formatted(table),
          "UPDATE %s SET zone = 'e', id = 55 WHERE id = 1".formatted(table),
          "DELETE FROM %s WHERE id IN (0, 2)".formatted(table));
    }
    shop.runOnce();

    for (String table : tables) {
      shop.assertMirrored(table);
      assertThat(Scenario.lines(Spark.shared().rows(shop.lake(), "silver." + table)))
          .as(table)
          .isEqualTo(shop.rows("silver." + table));
      String condition =
          "id = 93 AND zone = '../a b/%2F=é🦆' AND cost = -0.01 AND day = '1969-12-31' AND at = '1969-12-31T23:59:59.9+00:00'";
      assertThat(shop.rowsWhere("silver." + table, condition, "id"))
          .as(table)
          .containsExactly("93");
    }
  }
}
