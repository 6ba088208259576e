package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laketail.testkit.Database;
import dev.laketail.testkit.PostgresServer;
import dev.laketail.testkit.Programs;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A database that moves to another cluster keeps its lake, once a person has accepted that. */
class PostgresUpgradeTest {
  @AutoClose private final PostgresServer newer = PostgresServer.start(18);
  @AutoClose private final PostgresServer older = PostgresServer.start(13);
  private final Scenario shop = new Scenario(older);

  @BeforeEach
  void followTheOlderCluster() {
    shop.sql(
        "CREATE TABLE parts (id int PRIMARY KEY, gone int, n int, twice int GENERATED ALWAYS AS (n * 2) STORED)",
        "ALTER TABLE parts DROP gone",
        "INSERT INTO parts VALUES (1, 1), (2, 1), (3, 1)");
    shop.runOnce();
    shop.sql("UPDATE parts SET n = 2 WHERE id = 1");
    shop.runOnce();
    shop.sql("UPDATE parts SET n = 3 WHERE id = 2");
  }

  @Test
  void historyGoesOnAfterPgUpgrade() {
    try (shop) {
      newer.upgradeFrom(older);
      continueIn(newer.database(shop.database().name()));
    }
  }

  @Test
  void historyGoesOnAfterADumpAndRestore() {
    try (shop) {
      Database restored = newer.createDatabase();
      String dump = shop.folder().resolve("dump").toString();
      run("pg_dump", "--format=custom", "--file=" + dump, shop.database().url());
      run("pg_restore", "--dbname=" + restored.url(), dump);
      shop.connectTo(newer.createDatabase().url());
      assertThatThrownBy(shop::runOnce).hasMessageContaining("Correct the URL");

      continueIn(restored);
    }
  }

  private void continueIn(Database moved) {
    moved.execute("DELETE FROM parts WHERE id = 3");
    shop.connectTo(moved.url());
    shop.runOnce();
    shop.assertWaitsForAccept("parts", "another server");
    assertThat(shop.rows("silver.parts")).containsExactly("1|2|4", "2|1|2", "3|1|2");
    assertThat(moved.rows("SELECT FROM pg_replication_slots")).isEmpty();

    shop.resyncAndAccept("parts");
    moved.execute("UPDATE parts SET n = 4 WHERE id = 1");
    shop.runOnce();

    assertThat(shop.status("parts").problem()).isNull();
    assertThat(shop.rows("silver.parts")).isEqualTo(Scenario.lines(moved.canonicalRows("parts")));
    assertThat(shop.history("parts", "id", "twice"))
        .containsExactly(
            "1|2 closed", "1|4 closed", "1|8 open", "2|2 closed", "2|6 open", "3|2 ended");
    assertThat(shop.rowsWhere("bronze.parts", "_origin = 'repair'", "id")).hasSize(2);
  }

  private void run(String program, String... arguments) {
    ProcessBuilder builder = new ProcessBuilder(arguments);
    builder.command().add(0, newer.binary(program).toString());
    Programs.run(builder);
  }
}
