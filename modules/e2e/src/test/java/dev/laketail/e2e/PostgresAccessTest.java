package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laketail.app.settings.Settings;
import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import dev.laketail.pipeline.TableStatus.Phase;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.PostgresServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A run works with few privileges, and refuses bad input before it makes anything. */
class PostgresAccessTest {
  @AutoClose private final Scenario shop = new Scenario();
  private final String reader = "reader_" + shop.database().name();

  @Test
  void aReadOnlyRoleFollowsADbasPublication() {
    shop.sql(
        "CREATE TABLE parts (id int PRIMARY KEY); INSERT INTO parts VALUES (1)",
        "CREATE TABLE fenced (id int PRIMARY KEY); INSERT INTO fenced VALUES (1)",
        "ALTER TABLE fenced ENABLE ROW LEVEL SECURITY",
        "CREATE TABLE bag (n int); ALTER TABLE bag REPLICA IDENTITY FULL; INSERT INTO bag VALUES (1), (1)",
        "CREATE PUBLICATION feed FOR TABLE parts, bag",
        "CREATE ROLE " + reader + " LOGIN REPLICATION PASSWORD 'p@ss/word'",
        "GRANT SELECT ON parts, bag, fenced TO " + reader);
    shop.connectAs(reader, "p@ss/word");
    shop.settings("source: {publication: feed}");
    shop.runOnce();
    shop.sql(
        "UPDATE parts SET id = 2; UPDATE bag SET n = 2", "ALTER PUBLICATION feed ADD TABLE fenced");
    shop.runOnce();
    shop.assertMirrored("parts", "bag");
    assertThat(shop.status("fenced").phase()).isEqualTo(Phase.BLOCKED);
    assertThat(shop.status("fenced").problem()).contains("BYPASSRLS");

    shop.sql("ALTER ROLE " + reader + " BYPASSRLS");
    shop.runOnce();
    shop.assertMirrored("fenced");
    assertThat(shop.database().rows("SELECT pubname FROM pg_publication"))
        .containsExactly(List.of("feed"));
  }

  @Test
  void aReplacedTableWaitsForTheDbaToPublishIt() {
    String parts =
        "CREATE TABLE parts (id int PRIMARY KEY); INSERT INTO parts VALUES (%d); GRANT SELECT ON parts TO "
            + reader;
    shop.sql(
        "CREATE ROLE " + reader + " LOGIN REPLICATION PASSWORD 'word'",
        parts.formatted(1),
        "CREATE TABLE others (id int PRIMARY KEY); GRANT SELECT ON others TO " + reader,
        "CREATE PUBLICATION laketail FOR TABLE parts, others");
    shop.connectAs(reader, "word");
    shop.start();
    shop.awaitMirrored("parts");
    shop.sql("DROP TABLE parts;" + parts.formatted(2));
    Await.until(
        "the obstacle is named",
        () -> String.valueOf(shop.status("parts").problem()).contains("not in the publication"));

    shop.sql("ALTER PUBLICATION laketail ADD TABLE parts", "INSERT INTO parts VALUES (3)");
    Await.until("it streams", () -> shop.status("parts").phase() == Phase.STREAMING);
    shop.awaitMirrored("parts");
    assertThat(shop.history("parts", "id")).containsExactly("1 ended", "2 open", "3 open");
  }

  @Test
  void aGrantLostDuringTheSnapshotBlocksOneTableUntilItIsBack() {
    shop.sql(
        "CREATE TABLE parts (id int PRIMARY KEY); INSERT INTO parts VALUES (1)",
        "CREATE TABLE others (id int PRIMARY KEY); INSERT INTO others VALUES (1)",
        "CREATE PUBLICATION laketail FOR TABLE parts, others",
        "CREATE ROLE " + reader + " LOGIN REPLICATION PASSWORD 'word'",
        "GRANT SELECT ON parts, others TO " + reader);
    shop.connectAs(reader, "word");
    shop.before("follow", () -> shop.sql("REVOKE SELECT ON parts FROM " + reader));
    shop.runOnce();
    shop.assertMirrored("others");
    assertThat(shop.status("parts").phase()).isEqualTo(Phase.BLOCKED);

    shop.sql("UPDATE parts SET id = 2", "GRANT SELECT ON parts TO " + reader);
    shop.runOnce();
    shop.assertMirrored("parts");
  }

  @Test
  void badInputMakesNoSlotNoPublicationAndNoFile() {
    shop.sql(
        "CREATE TABLE parts (id int PRIMARY KEY, ratio float8, tags text[], name text)",
        "CREATE ROLE " + reader + " LOGIN REPLICATION PASSWORD 'right'");
    Map.ofEntries(
            Map.entry("tables: {prats: {deletes: soft}}", "no table prats"),
            Map.entry("tables: {parts: {exclude: [nmae]}}", "no column nmae"),
            Map.entry("tables: {parts: {exclude: [id]}}", "needs the column id"),
            Map.entry("tables: {parts: {as: '../out'}}", "cannot be named"),
            Map.entry("tables: {parts: {partition_by: ['day(name)']}}", "partition_by"),
            Map.entry("tables: {parts: {partition_by: ['bucket(0, id)']}}", "partition_by"),
            Map.entry("tables: {parts: {partition_by: [tags]}}", "partition_by"),
            Map.entry("tables: {parts: {partition_by: [ratio]}}", "floating-point"),
            Map.entry("source: {include: [prats]}", "no table prats"),
            Map.entry("source: {publication: absent}", "absent"),
            Map.entry("lake: {path: laketail.yaml/lake}", "not a folder"))
        .forEach(
            (settings, cause) -> {
              shop.settings(settings);
              assertRefused(cause);
            });
    shop.settings("");
    shop.connectAs(reader, "wrong");
    assertRefused("password");
    shop.connectAs(reader, "right");
    assertRefused("GRANT SELECT");
    assertThat(shop.database().rows("SELECT FROM pg_publication")).isEmpty();
  }

  @Test
  void aRowFilterIsRefused() {
    try (Scenario recent = new Scenario(PostgresServer.shared(18))) {
      recent.sql(
          "CREATE TABLE parts (id int PRIMARY KEY)",
          "CREATE PUBLICATION some_rows FOR TABLE parts WHERE (id < 9)");
      recent.settings("source: {publication: some_rows}");
      assertThatThrownBy(recent::runOnce).hasMessageContaining("filter");
    }
  }

  private void assertRefused(String cause) {
    assertThatThrownBy(shop::runOnce)
        .isInstanceOfSatisfying(
            LaketailException.class, e -> assertThat(e.kind()).isEqualTo(Kind.SETUP))
        .hasMessageContaining(cause);
    assertThat(shop.folder().toFile().list()).containsExactly(Settings.DEFAULT_FILE);
    assertThat(
            shop.database()
                .rows("SELECT FROM pg_replication_slots WHERE database = current_database()"))
        .isEmpty();
  }
}
