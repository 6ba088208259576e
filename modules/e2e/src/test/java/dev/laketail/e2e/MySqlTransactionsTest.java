package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What MySQL and MariaDB log of a transaction has its exact effect, and no other. */
class MySqlTransactionsTest extends OnEachBinlog {
  private static final String PREPARE = "XA START %1$s; %2$s; XA END %1$s; XA PREPARE %1$s";

  @AfterEach
  void endPreparedTransactions() {
    String recover = engine.isMariaDb() ? "XA RECOVER FORMAT='SQL'" : "XA RECOVER CONVERT XID";
    for (List<String> prepared : shop.database().rows(recover)) {
      shop.sql("XA ROLLBACK " + prepared.get(3));
    }
  }

  @Test
  void theOrderIsTheLogsWhateverTheClockSays() {
    shop.sql("CREATE TABLE marks (id int PRIMARY KEY, v char(1))");
    shop.runOnce();
    shop.sql(
        "BEGIN; INSERT INTO marks VALUES (1, 'p'); DELETE FROM marks; INSERT INTO marks VALUES (1, 'q'); COMMIT");
    shop.runOnce();
    assertThat(shop.rows("silver.marks")).containsExactly("1|q");
    shop.sql("SET timestamp = UNIX_TIMESTAMP() - 7200", "UPDATE marks SET v = 'r'");
    shop.runOnce();

    assertThat(shop.bronze("marks", "_op", "v")).containsExactly("c|p", "d|p", "c|q", "u|r");
    assertThat(shop.history("marks", "id", "v")).containsExactly("1|q closed", "1|r open");
  }

  @Test
  void preparedWorkCountsWhenItCommitsAndOnlyThen() throws SQLException {
    shop.sql("CREATE TABLE booked (id int PRIMARY KEY)", "CREATE TABLE bag (n int)");
    shop.runOnce();
    try (Connection undone = prepare("'undone'", "INSERT INTO booked VALUES (1)");
        Connection done =
            prepare("'done'", "INSERT INTO booked VALUES (2); INSERT INTO bag VALUES (2)")) {
      shop.sql("INSERT INTO booked VALUES (3)", "INSERT INTO bag VALUES (3)", "FLUSH BINARY LOGS");
      shop.runOnce();
      assertThat(shop.rows("bronze.booked")).containsExactly("3");
      shop.sql("INSERT INTO booked VALUES (4)");
      shop.runOnce();
      undone.createStatement().execute("XA ROLLBACK 'undone'");
      done.createStatement().execute("XA COMMIT 'done'");
    }
    String odd = "0x00ff27, 'branch', 7";
    shop.sql(
        "XA START 'one'; INSERT INTO booked VALUES (5); XA END 'one'; XA COMMIT 'one' ONE PHASE",
        PREPARE.formatted("'undone'", "INSERT INTO booked VALUES (6)"),
        "XA COMMIT 'undone'",
        PREPARE.formatted(odd, "INSERT INTO booked VALUES (7)"),
        "XA COMMIT " + odd);
    shop.runOnce();

    shop.assertMirrored("booked", "bag");
    assertThat(shop.bronze("booked", "id")).containsExactly("3", "4", "2", "5", "6", "7");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void workPreparedBeforeATablesSnapshotArrives(boolean lakeExists) throws SQLException {
    if (lakeExists) {
      shop.runOnce();
    }
    shop.sql(
        "CREATE TABLE booked (id int PRIMARY KEY, v int); INSERT INTO booked VALUES (1, 0)",
        "CREATE TABLE bag (n int)");
    try (Connection early =
        prepare("'early'", "UPDATE booked SET v = 1 WHERE id = 1; INSERT INTO bag VALUES (1)")) {
      shop.sql("FLUSH BINARY LOGS", "INSERT INTO booked VALUES (2, 0)");
      shop.runOnce();
      shop.assertMirrored("booked", "bag");
      early.createStatement().execute("XA COMMIT 'early'");
    }
    shop.runOnce();

    shop.assertMirrored("booked", "bag");
    assertThat(shop.history("booked", "id", "v"))
        .containsExactly("1|0 closed", "1|1 open", "2|0 open");
  }

  @Test
  void rowsThatStayInTheLogAfterARollbackNeverShow() {
    shop.sql("CREATE TABLE kept (id int PRIMARY KEY)", createDiary());
    shop.runOnce();
    shop.sql(
        "BEGIN; INSERT INTO kept VALUES (1); SAVEPOINT s; INSERT INTO kept VALUES (2)",
        "INSERT INTO diary VALUES (0); ROLLBACK TO s; COMMIT",
        "BEGIN; INSERT INTO kept VALUES (3); INSERT INTO diary VALUES (1)",
        "CREATE TEMPORARY TABLE scratch (n int); ROLLBACK",
        "BEGIN; INSERT INTO kept VALUES (4); SAVEPOINT `a``b`; INSERT INTO kept VALUES (5)",
        "SAVEPOINT `A``b`; INSERT INTO kept VALUES (6); SAVEPOINT deeper; INSERT INTO kept VALUES (7)",
        "INSERT INTO diary VALUES (2); ROLLBACK TO deeper; ROLLBACK TO `a``B`",
        "INSERT INTO kept VALUES (8); ROLLBACK TO `a``b`; INSERT INTO kept VALUES (9); COMMIT",
        "SET sql_mode = 'ANSI_QUOTES'",
        "BEGIN; INSERT INTO kept VALUES (10); SAVEPOINT s; INSERT INTO kept VALUES (11)",
        "INSERT INTO diary VALUES (3); SET sql_mode = ''; ROLLBACK TO s; COMMIT");
    shop.runOnce();

    shop.assertMirrored("kept", "diary");
    assertThat(shop.bronze("kept", "id")).containsExactly("1", "4", "5", "9", "10");
  }

  @Test
  void aSavepointHoldsInATransactionOfThirtyMegabytes() {
    String insert =
        "INSERT INTO bulk SELECT g + %d, repeat('p', 10000) FROM " + engine.numbers(1000);
    shop.sql("CREATE TABLE bulk (id int PRIMARY KEY, pad text)", createDiary());
    shop.runOnce();
    shop.sql(
        "BEGIN",
        insert.formatted(0),
        insert.formatted(1000),
        "SAVEPOINT s",
        insert.formatted(2000),
        "DELETE FROM bulk WHERE id <= 10; INSERT INTO diary VALUES (1)",
        "ROLLBACK TO s; INSERT INTO bulk VALUES (2001, 'last'); COMMIT");
    shop.runOnce();

    assertThat(shop.rows("silver.bulk", "id"))
        .isEqualTo(Scenario.lines(shop.database().canonicalRows("bulk", "id")));
    assertThat(shop.status("bulk").changes()).isEqualTo(2001);
  }

  @ParameterizedTest
  @ValueSource(strings = {"MINIMAL", "NOBLOB"})
  void updatesAndDeletesWithPartOfARowKeepTheRest(String image) {
    shop.sql(
        "CREATE TABLE keyed (id int PRIMARY KEY, a int, b int DEFAULT 8, body text)",
        "CREATE TABLE bag (id int, a int, b int, body text)",
        "CREATE TABLE coded (id int NOT NULL UNIQUE, a int, b int, body text)");
    List<String> tables = List.of("keyed", "bag", "coded");
    tables.forEach(
        table ->
            shop.sql(
                "INSERT INTO " + table + " VALUES (1, 1, 1, 'x'), (2, 2, 2, 'y'), (3, 3, 3, 'z')"));
    shop.runOnce();
    for (String table : tables) {
      shop.sql(
          "SET binlog_row_image = " + image,
          "UPDATE " + table + " SET a = NULL WHERE id = 1",
          "UPDATE " + table + " SET id = 9 WHERE id = 2",
          "UPDATE " + table + " SET body = 'w' WHERE id = 9",
          "DELETE FROM " + table + " WHERE id = 3",
          "INSERT INTO " + table + " VALUES (4, 4, 4, 'all')");
    }
    shop.runOnce();

    tables.forEach(shop::assertMirrored);
    assertThat(shop.history("keyed", "id", "a", "body"))
        .containsExactly(
            "1|1|x closed",
            "1|~|x open",
            "2|2|y ended",
            "3|3|z ended",
            "4|4|all open",
            "9|2|y closed",
            "9|2|w open");
  }

  @Test
  void editsOfJsonAndCompressedColumnsGiveWholeValues() {
    shop.sql(
        "CREATE TABLE docs (id int PRIMARY KEY, n int, j json, body text /*M! COMPRESSED */)",
        "INSERT INTO docs SELECT g, 0, JSON_OBJECT('a', repeat('x', 300), 'b', 'long text', 'c', JSON_ARRAY(1, 2)), repeat('ab', 900) FROM "
            + engine.numbers(2));
    shop.runOnce();
    shop.sql(
        "UPDATE docs SET j = JSON_REMOVE(j, '$.b'), body = repeat('cd', 900)",
        engine.isMariaDb() ? "DO 0" : "SET binlog_row_value_options = PARTIAL_JSON",
        "UPDATE docs SET n = 1, j = JSON_REPLACE(j, '$.c[1]', 7)",
        "UPDATE docs SET j = JSON_REMOVE(JSON_SET(j, '$.a', 'short'), '$.c[0]') WHERE id = 1");
    shop.runOnce();

    shop.assertMirrored("docs");
    assertThat(shop.status("docs").changes()).isEqualTo(5);
  }

  @Test
  void replacesAndUpsertsLeaveTheRowsThatTheSourceHas() {
    shop.sql(
        "CREATE TABLE seats (id int PRIMARY KEY, code int UNIQUE, v text)",
        "INSERT INTO seats VALUES (1, 10, 'a'), (2, 20, 'b'), (3, 30, 'c')",
        "CREATE TABLE audit (n int AUTO_INCREMENT PRIMARY KEY, seat int)",
        "CREATE TRIGGER noted AFTER UPDATE ON seats FOR EACH ROW INSERT INTO audit (seat) VALUES (new.id)");
    shop.runOnce();
    shop.sql(
        "REPLACE INTO seats VALUES (1, 20, 'takes two')",
        "REPLACE INTO seats VALUES (7, 30, 'takes a code')",
        "INSERT INTO seats VALUES (8, 20, 'x'), (8, 80, 'y') ON DUPLICATE KEY UPDATE v = 'upserted'",
        "UPDATE seats SET id = id + 1 ORDER BY id DESC",
        "DELETE seats, audit FROM seats JOIN audit ON seat = id WHERE id = 9");
    shop.runOnce();

    shop.assertMirrored("seats", "audit");
  }

  /** With GTIDs, MySQL refuses to write such a table inside a transaction. */
  private String createDiary() {
    boolean refused = engine.tuned() && !engine.isMariaDb();
    return "CREATE TABLE diary (n int) ENGINE = " + (refused ? "InnoDB" : "MyISAM");
  }

  private Connection prepare(String xid, String work) throws SQLException {
    Connection session = shop.database().connect();
    session.createStatement().execute(PREPARE.formatted(xid, work));
    return session;
  }
}
