package dev.laketail.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.PostgresServer;
import java.io.StringReader;
import java.sql.Connection;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

/** The kinds of change that only PostgreSQL has. */
class PostgresChangesTest {
  @AutoClose private final Scenario shop = new Scenario();

  @Test
  void theOldestSupportedServerIsFollowed() {
    try (Scenario old = new Scenario(PostgresServer.shared(13))) {
      old.sql(
          "CREATE TABLE bins (id int PRIMARY KEY, fee numeric(6,2), tags text[], at timestamptz)",
          "INSERT INTO bins SELECT g, g / 4.0, ARRAY['t' || g], now() FROM generate_series(1, 900) g",
          "CREATE TABLE tallies (n int); ALTER TABLE tallies REPLICA IDENTITY FULL",
          "INSERT INTO tallies VALUES (1), (1)");
      old.runOnce();
      old.sql(
          "UPDATE bins SET fee = -fee, id = -id WHERE id % 3 = 0",
          "DELETE FROM bins WHERE id % 5 = 0",
          "TRUNCATE tallies; INSERT INTO tallies VALUES (2), (2)");
      old.runOnce();
      old.assertMirrored("bins", "tallies");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"DEFAULT", "FULL"})
  void unchangedLargeValuesSurviveUpdatesKeyChangesAndRestarts(String identity) {
    shop.sql(
        "CREATE TABLE docs (id int PRIMARY KEY, n int, body text, marks int[])",
        "ALTER TABLE docs ALTER body SET STORAGE EXTERNAL, ALTER marks SET STORAGE EXTERNAL, REPLICA IDENTITY "
            + identity,
        "CREATE TABLE named (name text PRIMARY KEY, n int)",
        "ALTER TABLE named ALTER name SET STORAGE EXTERNAL, REPLICA IDENTITY " + identity);
    shop.runOnce();
    shop.sql(
        "INSERT INTO docs VALUES (1, 0, repeat('q', 7000), ARRAY(SELECT generate_series(1, 2500)))",
        "UPDATE docs SET n = 1",
        "INSERT INTO named VALUES (repeat('w', 2300), 0)");
    shop.runOnce();
    shop.sql("UPDATE docs SET n = 2", "UPDATE docs SET id = 8", "UPDATE named SET n = 1");
    shop.runOnce();
    shop.assertMirrored("docs", "named");
    shop.wipeState();
    shop.sql("UPDATE docs SET body = NULL", "UPDATE named SET n = 2");
    shop.runOnce();

    shop.assertMirrored("docs", "named");
    String body = "q".repeat(7000);
    assertThat(shop.history("docs", "id", "n", "body"))
        .containsExactly(
            "1|0|" + body + " closed",
            "1|1|" + body + " closed",
            "1|2|" + body + " ended",
            "8|2|" + body + " closed",
            "8|2|~ open");
    String both = "u|[\"body\", \"marks\"]";
    assertThat(shop.bronze("docs", "_op", "_unsent"))
        .containsExactly("c|~", both, both, both, "u|[\"marks\"]");
  }

  @Test
  void deferrableKeysMayBeSwapped() {
    shop.sql(
        "CREATE TABLE swapped (id int PRIMARY KEY DEFERRABLE, v text)",
        "ALTER TABLE swapped REPLICA IDENTITY FULL",
        "INSERT INTO swapped VALUES (1, 'fir'), (2, 'yew')");
    shop.runOnce();
    shop.sql("UPDATE swapped SET id = 3 - id");
    shop.runOnce();

    shop.assertMirrored("swapped");
    assertThat(shop.history("swapped", "id", "v"))
        .containsExactly("1|fir closed", "1|yew open", "2|yew closed", "2|fir open");
  }

  @Test
  void changesFindTheirRowWhateverNamesIt() {
    shop.sql(
        "CREATE TABLE coded (id int PRIMARY KEY, code text NOT NULL UNIQUE, v int)",
        "ALTER TABLE coded REPLICA IDENTITY USING INDEX coded_code_key",
        "INSERT INTO coded VALUES (1, 'p', 0), (2, 'q', 0), (3, 'r', 0)",
        "CREATE TABLE scaled (k numeric PRIMARY KEY, f float8 UNIQUE); INSERT INTO scaled VALUES (1.0, 0)");
    shop.runOnce();
    shop.sql(
        "UPDATE coded SET id = 9 WHERE id = 1; UPDATE coded SET code = 'z' WHERE id = 2",
        "DELETE FROM coded WHERE id = 3",
        "UPDATE scaled SET k = 1.00, f = '-0'");
    shop.runOnce();

    shop.assertMirrored("coded", "scaled");
    assertThat(shop.history("coded", "id", "code"))
        .containsExactly("1|p ended", "2|q closed", "2|z open", "3|r ended", "9|p open");
  }

  @Test
  void transactionsArriveOnceInCommitOrderAcrossRestarts() throws Exception {
    shop.sql(
        "CREATE TABLE late (id int PRIMARY KEY); CREATE TABLE loaded (id int PRIMARY KEY)",
        "CREATE TABLE undone (id int PRIMARY KEY)",
        "ALTER DATABASE " + shop.database().name() + " SET logical_decoding_work_mem = '64kB'");
    shop.runOnce();
    try (Connection early = shop.begin("INSERT INTO late VALUES (1)");
        Connection loader = shop.database().connect()) {
      String ids = IntStream.rangeClosed(1, 4000).mapToObj(id -> id + "\n").collect(joining());
      loader
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyIn("COPY loaded FROM STDIN", new StringReader(ids));
      shop.sql(
          "BEGIN; INSERT INTO undone SELECT generate_series(1, 3000)",
          "SAVEPOINT s; INSERT INTO undone SELECT generate_series(3001, 6000); ROLLBACK TO s",
          "INSERT INTO undone VALUES (7000); COMMIT",
          "INSERT INTO late VALUES (2)");
      shop.runOnce();
      early.commit();
    }
    shop.sql(
        "INSERT INTO loaded VALUES (4001)",
        "BEGIN; SAVEPOINT s; INSERT INTO undone VALUES (0); RELEASE s",
        "INSERT INTO undone SELECT generate_series(10000, 17000); ROLLBACK",
        "INSERT INTO undone VALUES (7001)");
    shop.runOnce();

    shop.assertMirrored("late", "loaded", "undone");
    assertThat(shop.bronze("late", "id")).containsExactly("2", "1");
    assertThat(Set.copyOf(shop.rows("bronze.loaded", "_commit_order", "_row_order"))).hasSize(4001);
    assertThat(shop.status("loaded").changes()).isEqualTo(4001);
    assertThat(shop.status("undone").changes()).isEqualTo(3002);
  }

  @Test
  void aTruncateEndsEveryRowOfEveryTableThatItReaches() {
    shop.sql(
        "CREATE TABLE racks (id int PRIMARY KEY); INSERT INTO racks VALUES (1)",
        "CREATE TABLE slots (id int PRIMARY KEY REFERENCES racks); INSERT INTO slots VALUES (1)");
    shop.runOnce();
    shop.sql(
        "BEGIN; INSERT INTO racks VALUES (2); TRUNCATE racks CASCADE; INSERT INTO racks VALUES (3); COMMIT");
    shop.runOnce();

    shop.assertMirrored("racks", "slots");
    assertThat(shop.history("racks", "id")).containsExactly("1 ended", "3 open");
    assertThat(shop.bronze("racks", "_op")).containsExactly("r", "c", "t", "c");
    assertThat(shop.bronze("slots", "_op")).containsExactly("r", "t");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void newPartitionsAreFollowedWhileRunningOrStopped(boolean oldest) {
    try (Scenario plant =
        new Scenario(oldest ? PostgresServer.shared(13) : PostgresServer.shared())) {
      plant.sql(
          "CREATE TABLE meters (id serial PRIMARY KEY, v text DEFAULT 'new') PARTITION BY RANGE (id)",
          "CREATE TABLE meters_0 PARTITION OF meters FOR VALUES FROM (0) TO (10)",
          "CREATE TABLE meters_9 (v text, id int NOT NULL); INSERT INTO meters_9 VALUES ('turned', 90)",
          "ALTER TABLE meters ATTACH PARTITION meters_9 FOR VALUES FROM (90) TO (99)",
          "INSERT INTO meters VALUES (1), (2)");
      plant.runOnce();
      plant.sql(
          "CREATE TABLE meters_1 PARTITION OF meters FOR VALUES FROM (10) TO (20)",
          "INSERT INTO meters VALUES (11); UPDATE meters SET id = 12 WHERE id = 2",
          "UPDATE meters SET id = 91 WHERE id = 90");
      plant.start();
      plant.awaitMirrored("meters");
      plant.sql(
          """
          CREATE TABLE meters_2 PARTITION OF meters FOR VALUES FROM (20) TO (40) PARTITION BY RANGE (id);
          CREATE TABLE meters_2a PARTITION OF meters_2 DEFAULT;
          INSERT INTO meters VALUES (21), (22)
          """,
          "DELETE FROM meters WHERE id = 21");
      plant.awaitMirrored("meters");
      plant.stop();

      plant.sql(
          """
          CREATE TABLE meters_4 (LIKE meters); INSERT INTO meters_4 VALUES (41, 'unlogged');
          ALTER TABLE meters ATTACH PARTITION meters_4 FOR VALUES FROM (40) TO (50)
          """);
      plant.runOnce();
      plant.assertMirrored("meters");
      assertThat(plant.status("meters").gap().reason()).contains("meters_4");
    }
  }

  @Test
  void harmlessUpkeepIsNoGapAndAddsNoVersion() {
    shop.sql(
        "CREATE TYPE grade AS ENUM ('a')",
        "CREATE TABLE kept (id int PRIMARY KEY, name varchar(5), g grade, note text)",
        "INSERT INTO kept VALUES (1, 'one', 'a', 'n')");
    shop.runOnce();
    shop.sql(
        "VACUUM FULL kept",
        "CREATE INDEX ON kept (name)",
        "ALTER TABLE kept ALTER name TYPE varchar(50), ALTER name SET NOT NULL, ALTER name SET DEFAULT 'x'",
        "ALTER TYPE grade ADD VALUE 'b'",
        "ALTER TABLE kept REPLICA IDENTITY FULL",
        "UPDATE kept SET id = id",
        "INSERT INTO kept VALUES (2, 'a longer one', 'b', NULL)");
    shop.runOnce();

    shop.assertMirrored("kept");
    assertThat(shop.status("kept").gap()).isNull();
    assertThat(shop.history("kept", "id")).containsExactly("1 open", "2 open");
  }
}
