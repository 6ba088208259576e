package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.Spark;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Silver is partitioned as other engines expect, by every transform of every type. */
class PartitionTransformsTest {
  @AutoClose private final Scenario shop = new Scenario();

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
