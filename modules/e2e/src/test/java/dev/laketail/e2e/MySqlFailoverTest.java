package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laketail.testkit.Await;
import dev.laketail.testkit.Database;
import dev.laketail.testkit.Engine;
import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlVersion;
import dev.laketail.testkit.Proxy;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** A lake moves to a promoted replica if that has all its transactions, and waits if not. */
@ParameterizedClass(name = "{0}")
@MethodSource("dev.laketail.testkit.MySqlVersion#chosen")
class MySqlFailoverTest {
  private static final String PARTS = "CREATE TABLE parts (id int PRIMARY KEY)";
  private static final String ELSEWHERE =
      "SET gtid_next = '0b0b0b0b-5555-6666-7777-888888888888:%d'";

  @Parameter MySqlVersion version;

  @Test
  void gtidsWithHolesTagsAndDomainsResumeOnAReplica() {
    try (MySqlServer primary = MySqlServer.startWithGtids(version);
        MySqlServer replica = primary.startReplica();
        Scenario shop = new Scenario(primary)) {
      shop.sql(PARTS, "CREATE TABLE bag (n int)");
      shop.runOnce();
      boolean domains = version.isMariaDb();
      insert(shop.database(), 1, domains ? "SET gtid_domain_id = 7" : ELSEWHERE.formatted(1));
      insert(shop.database(), 2, domains ? "SET gtid_seq_no = 900" : ELSEWHERE.formatted(3));
      insert(shop.database(), 3, ownStream("early"));
      shop.sql("XA START 'x'; INSERT INTO parts VALUES (7); XA END 'x'; XA PREPARE 'x'");
      shop.runOnce();
      insert(shop.database(), 4, domains ? "SET gtid_domain_id = 7" : ELSEWHERE.formatted(2));
      insert(shop.database(), 5, ownStream("late"));
      replica.catchUpWith(primary);
      replica.promote();
      shop.sql("XA ROLLBACK 'x'"); // Or its locks would keep the old database from being dropped.
      Database promoted = replica.database(shop.database().name());
      insert(promoted, 6, "DO 0");
      promoted.execute("XA COMMIT 'x'");

      shop.connectTo(promoted.url());
      shop.runOnce();
      insert(promoted, 8, "FLUSH BINARY LOGS");
      shop.runOnce();

      assertThat(shop.bronze("parts", "id"))
          .containsExactly("1", "2", "3", "4", "5", "6", "7", "8");
      assertThat(shop.rows("silver.parts"))
          .isEqualTo(Scenario.lines(promoted.canonicalRows("parts")));
      assertThat(shop.rows("silver.bag")).isEqualTo(Scenario.lines(promoted.canonicalRows("bag")));

      // Nothing is missing from a binlog that was purged after the lake had read it all.
      replica.purgeBinlog();
      insert(promoted, 9, "DO 0");
      shop.runOnce();
      assertThat(shop.rows("silver.parts")).as("%s", shop.status("parts")).hasSize(9);
    }
  }

  @Test
  void aReplicaThatLacksATransactionWaitsAndAnUnfinishedSnapshotIsRepaired() {
    try (MySqlServer primary = MySqlServer.startWithGtids(version);
        MySqlServer replica = primary.startReplica();
        Scenario ahead = new Scenario(primary);
        Scenario copying = ahead.neighbour()) {
      Engine engine = new Engine.MySql(version, false);
      ahead.sql(
          "CREATE TABLE parts (id int PRIMARY KEY, pad text)",
          "INSERT INTO parts SELECT g, repeat('p', 7000) FROM " + engine.numbers(2000),
          engine.analyze("parts"));
      ahead.runOnce();
      copying.settings("source: {max_connections: 1}");
      Runnable fail =
          () -> {
            throw new IllegalStateException("halfway");
          };
      copying.before("copyChunk", () -> copying.before("copyChunk", fail));
      assertThatThrownBy(copying::runOnce).hasStackTraceContaining("halfway");
      replica.catchUpWith(primary);
      replica.promote();
      ahead.sql("DELETE FROM parts WHERE id > 1");
      ahead.runOnce();

      // On MariaDB this takes the sequence number of the transaction that was lost.
      Database promoted = replica.database(ahead.database().name());
      promoted.execute("INSERT INTO parts VALUES (-1, '')", "INSERT INTO parts VALUES (-2, '')");
      copying.settings("");
      for (Scenario each : List.of(ahead, copying)) {
        each.connectTo(promoted.url());
        each.runOnce();
      }
      ahead.assertWaitsForAccept("parts", "server");
      assertThat(ahead.rows("silver.parts", "id")).containsExactly("1");
      ahead.resyncAndAccept("parts");

      for (Scenario each : List.of(ahead, copying)) {
        assertThat(each.status("parts").gap().repairedAt()).isNotNull();
        assertThat(each.rows("silver.parts"))
            .isEqualTo(Scenario.lines(promoted.canonicalRows("parts")));
      }
    }
  }

  @Test
  void anotherServerBehindTheSameAddressWaitsToBeAccepted() {
    try (MySqlServer first = MySqlServer.start(version);
        MySqlServer second = MySqlServer.start(version);
        Proxy proxy = Proxy.to(first);
        Scenario shop = new Scenario(first)) {
      shop.sql(PARTS, "INSERT INTO parts VALUES (1)");
      Database twin = second.createDatabase();
      twin.execute(PARTS, "INSERT INTO parts VALUES (2)", "INSERT INTO parts VALUES (3)");
      shop.connectTo(proxy.url(shop.database()));
      shop.start();
      shop.awaitMirrored("parts");
      proxy.switchTo(second);
      Await.until("the table waits", () -> shop.status("parts").problem() != null);

      shop.assertWaitsForAccept("parts", "server");
      assertThat(shop.rows("silver.parts")).containsExactly("1");
      shop.resyncAndAccept("parts");
      assertThat(shop.rows("silver.parts")).containsExactly("2", "3");
      shop.stop();
    }
  }

  /** Returns a statement that numbers the session's transactions apart from the server's. */
  private String ownStream(String tag) {
    return switch (version) {
      case MARIADB -> "SET gtid_domain_id = " + tag.length();
      case MYSQL_8_0 -> "DO 0";
      default -> "SET gtid_next = 'AUTOMATIC:" + tag + "'";
    };
  }

  private static void insert(Database database, int id, String first) {
    database.execute(
        first,
        "BEGIN; INSERT INTO parts VALUES (%1$d); INSERT INTO bag VALUES (%1$d); COMMIT"
            .formatted(id));
  }
}
