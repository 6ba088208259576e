package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laketail.testkit.Database;
import dev.laketail.testkit.Engine;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each kind of change has its exact effect on all three layers. */
class ChangesTest extends OnEachSource {
  @Test
  void aTransactionCountsByItsNetEffectOnEachKey() {
    shop.sql(
        "CREATE TABLE moved (id int PRIMARY KEY, v text)", "INSERT INTO moved VALUES (4, 'fir')");
    shop.runOnce();
    shop.sql(
        "BEGIN; UPDATE moved SET id = 5; UPDATE moved SET id = 6; INSERT INTO moved VALUES (4, 'yew'); COMMIT");
    shop.runOnce();

    shop.assertMirrored("moved");
    assertThat(shop.bronze("moved", "_op", "id")).containsExactly("r|4", "u|5", "u|6", "c|4");
    assertThat(shop.history("moved", "id", "v"))
        .containsExactly("4|fir closed", "4|yew open", "6|fir open");
  }

  @Test
  void equalRowsAndKeysThatLookAlikeStayApart() {
    String oneX =
        engine instanceof Engine.Postgres
            ? "ctid = (SELECT min(ctid::text)::tid FROM bag WHERE v = 'x')"
            : "v = 'x' LIMIT 1";
    shop.sql(
        "CREATE TABLE bag (v text, w int)",
        engine.logWholeRows("bag"),
        "INSERT INTO bag VALUES ('x', NULL), ('x', NULL), ('x', NULL), (NULL, NULL), ('', NULL)",
        "CREATE TABLE pairs (v int, b varchar(3), a varchar(3), PRIMARY KEY (a, b))",
        "INSERT INTO pairs VALUES (0, 'yz', 'x'), (0, 'z', 'xy'), (0, '', 'xyz')");
    shop.runOnce();
    shop.sql(
        "DELETE FROM bag WHERE v = ''",
        "DELETE FROM bag WHERE " + oneX,
        "UPDATE bag SET w = 1 WHERE " + oneX,
        "UPDATE pairs SET v = 1 WHERE a = 'x'; DELETE FROM pairs WHERE a = 'xy'");
    shop.runOnce();

    shop.assertMirrored("bag", "pairs");
    assertThat(shop.rows("silver.bag")).containsExactly("x|1", "x|~", "~|~");
  }

  @Test
  void aTruncateEndsEveryRow() {
    shop.sql("CREATE TABLE racks (id int PRIMARY KEY)", "INSERT INTO racks VALUES (1)");
    shop.runOnce();
    shop.sql("INSERT INTO racks VALUES (2)", "TRUNCATE racks", "INSERT INTO racks VALUES (3)");
    shop.runOnce();

    shop.assertMirrored("racks");
    assertThat(shop.history("racks", "id")).containsExactly("1 ended", "2 ended", "3 open");
    assertThat(shop.bronze("racks", "_op")).containsExactly("r", "c", "t", "c");
  }

  @Test
  void historyIsTheSameForEveryBatchingAndAfterARebuild() {
    List<String> steps =
        List.of(
            "INSERT INTO %s VALUES (1, 'oak')",
            "UPDATE %s SET v = 'elm'",
            "UPDATE %s SET v = 'oak'",
            "UPDATE %s SET v = v",
            "UPDATE %s SET v = NULL",
            "DELETE FROM %s",
            "INSERT INTO %s VALUES (1, 'oak')");
    for (String table : List.of("stepwise", "batched", "atomic")) {
      shop.sql("CREATE TABLE " + table + " (id int PRIMARY KEY, v text)");
    }
    shop.runOnce();
    steps.forEach(step -> shop.sql(step.formatted("batched")));
    shop.sql("BEGIN", String.join(";", steps).replace("%s", "atomic"), "COMMIT");
    shop.start();
    for (String step : steps) {
      shop.sql(step.formatted("stepwise"));
      shop.awaitMirrored("stepwise");
    }
    shop.stop();

    for (String table : List.of("stepwise", "batched")) {
      List<String> versions = shop.history(table, "id", "v");
      // MariaDB logs whole seconds, so there the next version can open as the deleted one ends.
      String deleted = hasWholeSeconds() && versions.contains("1|~ closed") ? "closed" : "ended";
      assertThat(versions)
          .containsExactly(
              "1|oak closed", "1|elm closed", "1|oak closed", "1|~ " + deleted, "1|oak open");
    }
    assertThat(shop.history("atomic", "id", "v")).containsExactly("1|oak open");
    String[] stamps = {"v", "_valid_from", "_valid_to", "_commit_order", "_origin"};
    List<String> live = shop.rows("gold.stepwise_history", stamps);
    shop.wipeState();
    shop.sql("UPDATE stepwise SET v = v");
    shop.runOnce();
    assertThat(shop.rows("gold.stepwise_history", stamps)).isEqualTo(live);
  }

  @Test
  void twoLakesFollowOneDatabaseAtTheirOwnPace() {
    shop.sql("CREATE TABLE parts (id int PRIMARY KEY); INSERT INTO parts VALUES (1)");
    try (Scenario other = shop.neighbour()) {
      other.runOnce();
      shop.start();
      shop.awaitMirrored("parts");
      shop.sql("UPDATE parts SET id = 2");
      shop.awaitMirrored("parts");
      other.runOnce();
      assertThat(other.history("parts", "id")).containsExactly("1 ended", "2 open");
    }
  }

  @Test
  void aMistypedDatabaseIsRefusedAndOpensNoGap() {
    shop.sql("CREATE TABLE parts (id int PRIMARY KEY)");
    shop.runOnce();
    try (Database other = engine.shared().createDatabase()) {
      shop.connectTo(other.url());
      assertThatThrownBy(shop::runOnce).hasMessageContaining("URL");
    }
    shop.sql("INSERT INTO parts VALUES (1)");
    shop.connectTo(shop.database().url());
    shop.runOnce();

    shop.assertMirrored("parts");
    assertThat(shop.status("parts").gap()).isNull();
  }

  private boolean hasWholeSeconds() {
    return engine instanceof Engine.MySql mysql && mysql.isMariaDb();
  }
}
