package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlTypeSamples;
import dev.laketail.testkit.MySqlTypeSamples.Sample;
import dev.laketail.testkit.MySqlVersion;
import dev.laketail.testkit.Spark;
import java.util.List;
import java.util.StringJoiner;
import java.util.TimeZone;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Values arrive exactly and other engines read them, in whatever zones the server and JVM are. */
@ParameterizedClass(name = "{0}")
@MethodSource("dev.laketail.testkit.MySqlVersion#chosen")
class MySqlValuesTest {
  private static final int ROWS = 24;

  private final TimeZone usualZone = TimeZone.getDefault();
  @Parameter MySqlVersion version;

  @BeforeEach
  void moveToAZoneWithSummerTime() {
    TimeZone.setDefault(TimeZone.getTimeZone("Europe/Berlin"));
  }

  @AfterEach
  void moveBack() {
    TimeZone.setDefault(usualZone);
  }

  @Test
  void everyTypeIsTheSameFromSnapshotAndLogInBothEngines() {
    try (MySqlServer server =
            MySqlServer.start(version, "default_time_zone=+09:30", "innodb_strict_mode=OFF");
        Scenario shop = new Scenario(server)) {
      List<Sample> samples = MySqlTypeSamples.all(version);
      shop.sql(MySqlTypeSamples.LENIENT, table(samples), insert(samples, 0));
      shop.runOnce();
      shop.assertMirrored("samples");

      shop.sql(MySqlTypeSamples.LENIENT, insert(samples, ROWS), "UPDATE samples SET touched = 1");
      shop.runOnce();
      shop.assertMirrored("samples");
      assertThat(Scenario.lines(Spark.shared().rows(shop.lake(), "silver.samples")))
          .isEqualTo(Scenario.lines(shop.database().canonicalRows("samples")));
      assertThat(shop.rowsWhere("bronze.samples", "_op = 'c'", "_raw"))
          .isEqualTo(shop.rowsWhere("bronze.samples", "_op = 'r'", "_raw"));
    }
  }

  @Test
  void keysThatTheLakeCannotHoldKeepTheirTextAndTheirRows() {
    try (Scenario shop = new Scenario(MySqlServer.shared(version))) {
      shop.sql(
          MySqlTypeSamples.LENIENT,
          "CREATE TABLE odd (day date, code varchar(3) CHARACTER SET cp1250, n int, PRIMARY KEY (day, code))",
          "INSERT INTO odd VALUES (0, 'a', 1), ('2026-02-31', 'a', 2), ('2026-01-01', x'81', 3), ('2026-01-01', x'83', 4)");
      shop.runOnce();
      shop.sql(
          MySqlTypeSamples.LENIENT,
          "UPDATE odd SET n = 5 WHERE n = 2",
          "DELETE FROM odd WHERE n = 3");
      shop.runOnce();

      assertThat(shop.rows("silver.odd")).containsExactly("2026-01-01|?|4", "~|a|1", "~|a|5");
      assertThat(shop.rowsWhere("bronze.odd", "_op = 'r'", "n", "_raw"))
          .containsExactly(
              "1|{\"day\": \"0000-00-00\"}",
              "2|{\"day\": \"2026-02-31\"}",
              "3|{\"code\": \"0x81\"}",
              "4|{\"code\": \"0x83\"}");

      shop.wipeState();
      shop.sql(MySqlTypeSamples.LENIENT, "UPDATE odd SET n = n + 10 WHERE n IN (1, 4)");
      shop.runOnce();
      shop.assertMirrored("odd");
    }
  }

  private static String table(List<Sample> samples) {
    StringJoiner table =
        new StringJoiner(", ", "CREATE TABLE samples (n int PRIMARY KEY, touched int, ", ")");
    for (int i = 0; i < samples.size(); i++) {
      table.add("c" + i + " " + samples.get(i).type());
    }
    return table.toString();
  }

  /** Row n has the nth sample of each type. */
  private static String insert(List<Sample> samples, int firstId) {
    StringJoiner rows = new StringJoiner(", ", "INSERT IGNORE INTO samples VALUES ", "");
    for (int n = 0; n < ROWS; n++) {
      StringJoiner row = new StringJoiner(", ", "(" + (firstId + n) + ", 0, ", ")");
      for (Sample sample : samples) {
        row.add(sample.values().get(n % sample.values().size()));
      }
      rows.add(row.toString());
    }
    return rows.toString();
  }
}
