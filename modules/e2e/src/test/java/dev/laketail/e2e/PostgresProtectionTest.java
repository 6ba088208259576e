package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.pipeline.TableStatus.Phase;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A protected value does not get out through PostgreSQL's arrays, partitions or inheritance. */
class PostgresProtectionTest {
  private static final String PEOPLE =
      """
      CREATE TABLE %1$s (id int PRIMARY KEY, note text, card text);
      ALTER TABLE %1$s REPLICA IDENTITY FULL;
      INSERT INTO %1$s VALUES (1, 'PUBLIC-1', 'SECRET-1')
      """;

  @AutoClose private final Scenario shop = new Scenario();

  @Test
  void aHashedListLeavesNoRawText() throws Exception {
    shop.sql(
        "CREATE TABLE grids (id int PRIMARY KEY, grid text[]); INSERT INTO grids VALUES (1, '{{SECRET-1}}')");
    shop.settings("tables: {grids: {hash: [grid]}}");
    shop.runOnce();
    shop.sql("INSERT INTO grids VALUES (2, '{SECRET-2}'), (3, '{{SECRET-3}}')");
    shop.runOnce();

    assertThat(shop.rows("silver.grids", "id")).containsExactly("1", "2", "3");
    assertNoSecret();
  }

  @Test
  void aProtectedColumnThatTakesADroppedOnesNameStaysOut() throws Exception {
    shop.sql(PEOPLE.formatted("people"));
    shop.settings("schema_changes: apply\ntables: {people: {exclude: [card]}}");
    shop.runOnce();
    // The log lists the same names and types before and after.
    shop.sql(
        "INSERT INTO people VALUES (2, 'PUBLIC-2', 'SECRET-2')",
        "ALTER TABLE people DROP note; ALTER TABLE people RENAME card TO note",
        "ALTER TABLE people ADD card text",
        "INSERT INTO people VALUES (3, 'SECRET-3', NULL)");
    shop.runOnce();

    assertThat(shop.rows("silver.people")).containsExactly("1", "2", "3");
    assertNoSecret();
  }

  @Test
  void aDetachedPartitionWaitsForAnEntry() throws Exception {
    String partition =
        "CREATE TABLE pay%1$d PARTITION OF pay FOR VALUES IN (%1$d); INSERT INTO pay VALUES (%1$d, 'SECRET')";
    shop.sql(
        "CREATE TABLE pay (id int PRIMARY KEY, card text) PARTITION BY LIST (id)",
        partition.formatted(1));
    shop.settings("tables: {pay: {exclude: [card]}}");
    shop.start();
    shop.awaitPhase("pay", Phase.STREAMING);
    shop.sql("ALTER TABLE pay DETACH PARTITION pay1");
    shop.awaitPhase("pay1", Phase.BLOCKED);
    shop.stop();
    shop.sql(
        partition.formatted(2),
        "ALTER TABLE pay DETACH PARTITION pay2",
        "ALTER TABLE pay ADD n int");
    shop.runOnce();
    assertThat(shop.check())
        .containsExactly(shop.status("pay1").problem(), shop.status("pay2").problem())
        .allMatch(problem -> problem.contains("protected columns of public.pay "));

    shop.settings("tables: {pay: {exclude: [card]}, pay1: {exclude: [card]}}");
    shop.runOnce();
    shop.assertMirroredAs("pay1", "pay1", "id");
    assertNoSecret();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "source: {exclude: [people]}"})
  void anInheritingTableAndACopyWaitForAnEntry(String selection) throws Exception {
    shop.sql(
        PEOPLE.formatted("people"),
        "CREATE TABLE staff (desk int) INHERITS (people); INSERT INTO staff VALUES (2, '', 'SECRET-2')",
        "CREATE TABLE backup AS TABLE people",
        "CREATE TABLE games (id int PRIMARY KEY, card text); INSERT INTO games VALUES (1, 'ace')");
    shop.settings("tables: {people: {hash: [card]}}\n" + selection);
    assertThat(shop.check()).hasSize(2);
    shop.runOnce();

    assertThat(shop.check())
        .containsExactly(shop.status("backup").problem(), shop.status("staff").problem());
    shop.assertMirrored("games");
    assertNoSecret();
  }

  private void assertNoSecret() throws Exception {
    assertThat(FileSearch.filesWith("SECRET", shop.folder())).isEmpty();
  }
}
