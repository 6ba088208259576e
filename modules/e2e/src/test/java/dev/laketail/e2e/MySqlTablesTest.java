package dev.laketail.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.Database;
import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.Programs;
import dev.laketail.testkit.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every kind of table that MySQL and MariaDB have, and who may read it. */
class MySqlTablesTest extends OnEachBinlog {
  @Test
  void hiddenColumnsOfTheUserAreKeptAndThoseOfTheServerAreNot() {
    Map<String, String> tables = new HashMap<>();
    tables.put("invisible", "(id int PRIMARY KEY, hid int INVISIBLE DEFAULT 7, n int, v text)");
    tables.put(
        "computed",
        "(id int PRIMARY KEY, n int, twice int AS (n * 2) STORED, next int AS (n + 1) VIRTUAL, v text)");
    tables.put("computed_bag", "(id int, n int, next int AS (n + 1) VIRTUAL, v text)");
    tables.put("searched", "(id int PRIMARY KEY, n int, v text, FULLTEXT (v))");
    tables.put("myisam", "(id int PRIMARY KEY, n int, v text) ENGINE = MyISAM");
    tables.put("myisam_bag", "(id int, n int, v text) ENGINE = MyISAM");
    tables.put("parted", "(id int PRIMARY KEY, n int, v text) PARTITION BY HASH (id) PARTITIONS 3");
    tables.put("prefixed", "(id int, n int, v text, PRIMARY KEY (v(3), id DESC))");
    if (engine.isMariaDb()) {
      tables.put("long_unique", "(id int PRIMARY KEY, n int, v text UNIQUE)");
      tables.put("long_unique_bag", "(id int, n int, v text NOT NULL UNIQUE)");
      tables.put("versioned", "(id int PRIMARY KEY, n int, v text) WITH SYSTEM VERSIONING");
      tables.put("versioned_bag", "(id int, n int, v text) WITH SYSTEM VERSIONING");
      tables.put(
          "versioned_openly",
          """
          (id int PRIMARY KEY, since timestamp(6) AS ROW START, till timestamp(6) AS ROW END,
            n int, v text, PERIOD FOR SYSTEM_TIME (since, till)) WITH SYSTEM VERSIONING""");
      tables.put("aria", "(id int PRIMARY KEY, n int, v text) ENGINE = Aria");
    } else {
      tables.put("functional", "(id int PRIMARY KEY, n int, v text, INDEX ((n * 2)))");
      tables.put("functional_bag", "(id int, n int, v text, UNIQUE ((id + 1)))");
      shop.sql(
          "SET sql_generate_invisible_primary_key = ON",
          "CREATE TABLE given_key (id int, n int, v text)");
    }
    tables.forEach((name, definition) -> shop.sql("CREATE TABLE " + name + definition));

    changeAndCompare(shop.database().rows("SHOW TABLES").stream().map(row -> row.get(0)).toList());
    assertThat(shop.rows("silver.invisible", "hid")).containsOnly("7");
    if (engine.isMariaDb()) {
      assertThat(shop.history("versioned", "id", "n"))
          .containsExactly(
              "1|1 closed", "1|5 open", "2|2 ended", "3|3 ended", "4|~ open", "12|2 open");
      shop.sql("DELETE HISTORY FROM versioned; DELETE HISTORY FROM versioned_bag");
      shop.runOnce();
      shop.assertMirrored("versioned", "versioned_bag");
    } else {
      assertThat(shop.history("given_key", "my_row_id", "id"))
          .containsExactly(
              "1|1 closed", "1|1 open", "2|2 closed", "2|12 open", "3|3 ended", "4|4 open");
    }
  }

  @Test
  void aRoleWithThreePrivilegesFollowsSeveralDatabases() {
    try (Database other = engine.shared().createDatabase();
        Database unread = engine.shared().createDatabase()) {
      String role = "reader_" + shop.database().name();
      for (Database each : List.of(shop.database(), other, unread)) {
        each.execute(
            "CREATE TABLE parts (id int PRIMARY KEY, home text); CREATE TABLE bag (n int)",
            "INSERT INTO parts VALUES (1, database()); INSERT INTO bag VALUES (1), (1)");
      }
      shop.sql(
          "CREATE USER %s IDENTIFIED BY 'p@ss/word'".formatted(role),
          "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + role,
          "GRANT SELECT ON %s.* TO %s".formatted(shop.database().name(), role),
          "GRANT SELECT ON %s.* TO %s".formatted(other.name(), role));
      shop.connectAs(role, "p@ss/word");
      assertThat(shop.check()).isEmpty();
      shop.runOnce();
      assertThat(shop.status().tables()).hasSize(2);

      shop.settings(
          "source: {include: ['%s.*', '%s.*']}".formatted(shop.database().name(), other.name()));
      shop.runOnce();
      for (Database each : List.of(shop.database(), other, unread)) {
        each.execute("UPDATE parts SET id = 2; INSERT INTO bag VALUES (2)");
      }
      unread.execute(
          "TRUNCATE parts; ALTER TABLE bag ADD m int; TRUNCATE " + other.name() + ".bag");
      shop.runOnce();

      assertThat(shop.status().tables()).hasSize(4);
      shop.assertMirrored("parts", "bag");
      shop.assertMirroredAs(other.name() + ".parts", other.name() + "_parts");
      shop.assertMirroredAs(other.name() + ".bag", other.name() + "_bag");
    }
  }

  @Test
  void aTruncateIsFoundHoweverItIsWrittenAndNoStatementIsKept() throws Exception {
    String database = shop.database().name();
    List<String> truncates =
        new ArrayList<>(
            List.of(
                "SET sql_mode = 'ANSI_QUOTES'; /* job 7 */ TRUNCATE \"%s\"",
                "-- nightly\n# twice\ntRuNcAtE\tTABLE`%s`",
                "USE mysql; TRUNCATE " + database + " . /* here */ %s",
                "/*!50000 TRUNCATE */ /*!99999 other. */ %s",
                "SET binlog_format = STATEMENT; TRUNCATE %s",
                "PREPARE s FROM 'TRUNCATE %s'; EXECUTE s"));
    if (engine.isMariaDb()) {
      truncates.add("SET STATEMENT max_statement_time = 9 FOR TRUNCATE %s NOWAIT");
    }
    List<String> tables = IntStream.range(0, truncates.size()).mapToObj(i -> "t" + i).toList();
    for (String table : Stream.concat(tables.stream(), Stream.of("spared", "`grüße`")).toList()) {
      shop.sql(
          "CREATE TABLE %1$s (id int PRIMARY KEY); INSERT INTO %1$s VALUES (1)".formatted(table));
    }
    shop.settings("source: {exclude: [other]}");
    shop.runOnce();
    for (int i = 0; i < tables.size(); i++) {
      shop.sql(truncates.get(i).formatted(tables.get(i)));
      shop.sql("INSERT INTO " + tables.get(i) + " VALUES (2)");
    }
    sendInLatin1("TRUNCATE grüße");
    shop.sql(
        "CREATE TABLE other (d date DEFAULT (CURRENT_DATE + INTERVAL 1 DAY)) COMMENT 'TRUNCATE spared'",
        "CREATE PROCEDURE wipe() TRUNCATE spared",
        "CREATE USER spared_" + database + " IDENTIFIED BY 'SECRET'",
        "GRANT SELECT ON spared TO spared_" + database,
        "CREATE TEMPORARY TABLE spared (n int); TRUNCATE spared; ALTER TABLE spared ADD m int; DROP TABLE spared");
    shop.runOnce();

    tables.forEach(shop::assertMirrored);
    shop.assertMirrored("spared");
    assertThat(shop.rows("silver.grusse")).isEmpty();
    assertThat(shop.bronze("t0", "_op")).containsExactly("r", "t", "c");
    assertThat(FileSearch.filesWith("SECRET", shop.folder())).isEmpty();
  }

  @Test
  void aTableMadeFromAQueryArrivesOnce() {
    shop.start();
    shop.sql(
        "CREATE TABLE made (PRIMARY KEY (id)) SELECT g id FROM " + engine.numbers(3),
        "CREATE TABLE made_bag SELECT * FROM made");
    shop.awaitMirrored("made");
    shop.awaitMirrored("made_bag");
    shop.sql("DELETE FROM made WHERE id = 1; DELETE FROM made_bag WHERE id = 2");

    shop.awaitMirrored("made");
    shop.awaitMirrored("made_bag");
  }

  /** The driver speaks only UTF-8. */
  private void sendInLatin1(String statement) throws IOException {
    Server server = shop.database().server();
    Path script = Files.writeString(shop.folder().resolve("latin1.sql"), statement, ISO_8859_1);
    Programs.run(
        new ProcessBuilder(
                server.binary("mysql").toString(),
                "--no-defaults",
                "--host=127.0.0.1",
                "--port=" + server.port(),
                "--user=" + MySqlServer.USER,
                "--password=" + MySqlServer.PASSWORD,
                "--default-character-set=latin1",
                shop.database().name())
            .redirectInput(script.toFile()));
  }

  private void changeAndCompare(List<String> tables) {
    for (String table : tables) {
      shop.sql(
          "INSERT INTO "
              + table
              + " (id, n, v) VALUES (1, 1, 'one'), (2, 2, 'two'), (3, 3, 'three')");
    }
    shop.runOnce();
    for (String table : tables) {
      shop.sql(
          "UPDATE " + table + " SET n = 5, v = 'once' WHERE id = 1",
          "UPDATE " + table + " SET id = 12 WHERE id = 2",
          "DELETE FROM " + table + " WHERE id = 3",
          "INSERT INTO " + table + " (id, n, v) VALUES (4, NULL, 'four')");
    }
    shop.runOnce();
    tables.forEach(shop::assertMirrored);
  }
}
