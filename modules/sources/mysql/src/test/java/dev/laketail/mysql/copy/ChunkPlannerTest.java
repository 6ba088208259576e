package dev.laketail.mysql.copy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.TableName;
import dev.laketail.mysql.client.ConnectionSettings;
import dev.laketail.mysql.client.Session;
import dev.laketail.mysql.client.Sessions;
import dev.laketail.testkit.MySqlDatabase;
import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlVersion;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ChunkPlannerTest {
  /** A key's columns, and their values for a number n. */
  private static final List<List<String>> KEYS =
      List.of(
          List.of("a INT, PRIMARY KEY (a)", "n - 30"),
          List.of("a BIGINT UNSIGNED, PRIMARY KEY (a)", "18446744073709551615 - n * n * n * n"),
          List.of("a INT ZEROFILL, b INT, PRIMARY KEY (b, a)", "n, n % 2"),
          List.of("a INT, b INT, PRIMARY KEY (a DESC, b DESC)", "n % 9, n"),
          List.of("a INT NOT NULL, UNIQUE (a)", "n * 1000"),
          List.of("a DECIMAL(30,20), PRIMARY KEY (a)", "1 + n * 0.00000000000000000001"),
          List.of(
              "a DATETIME(6), PRIMARY KEY (a)",
              "IF(n = 1, '0000-00-00', '2026-03-29 02:30:00' + INTERVAL n MICROSECOND)"),
          List.of("a TIME(1), PRIMARY KEY (a)", "SEC_TO_TIME(n / 2 - 15)"),
          List.of("a BINARY(16), PRIMARY KEY (a)", "LEFT(UNHEX(SHA2(n, 256)), 4 + n % 13)"),
          List.of(
              "a VARCHAR(9) CHARSET latin1 COLLATE latin1_german2_ci, PRIMARY KEY (a)",
              "CONCAT(ELT(1 + n % 4, 'ä', 'Z', '''', '\\\\'), n)"),
          List.of(
              "a ENUM('west','east'), b VARCHAR(9) COLLATE utf8mb4_general_ci, PRIMARY KEY (a, b)",
              "1 + n % 2, CONCAT(ELT(1 + n % 5, 'apple', 'Mango', 'épi', 'Zed', 'bee'), n)"));

  @ParameterizedTest
  @EnumSource(names = {"MYSQL_8_4", "MARIADB"})
  void eachRowIsInOneChunkOfAboutTheSizeAskedFor(MySqlVersion version) {
    try (MySqlDatabase database = MySqlServer.shared(version).createDatabase()) {
      Sessions sessions = new Sessions(new ConnectionSettings(database.url(), Map.of(), Map.of()));
      try (Session session = sessions.open()) {
        for (List<String> key : KEYS) {
          session.execute("CREATE TABLE t (" + key.get(0) + ")");
          session.execute(
              "INSERT INTO t WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 60) SELECT "
                  + key.get(1)
                  + " FROM s");
          List<String> chunks =
              new ChunkPlanner(
                      session, TableReader.held(session, new TableName(database.name(), "t")))
                  .plan(7);

          String memberships = chunks.stream().collect(Collectors.joining(") + (", "(", ")"));
          assertThat(database.rows("SELECT DISTINCT " + memberships + " FROM t"))
              .as(key.get(0))
              .containsExactly(List.of("1"));
          assertThat(
                  chunks.stream()
                      .map(chunk -> session.query("SELECT * FROM t WHERE " + chunk).size()))
              .as(key.get(0))
              .allMatch(rows -> rows <= 14)
              .satisfies(sizes -> assertThat(sizes.stream().mapToInt(n -> n).sum()).isEqualTo(60));
          session.execute("DROP TABLE t");
        }
      }
    }
  }
}
