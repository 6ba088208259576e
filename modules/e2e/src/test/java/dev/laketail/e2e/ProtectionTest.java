package dev.laketail.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laketail.pipeline.TableStatus.Phase;
import java.util.HexFormat;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No excluded or unhashed value reaches any file, whatever happens to its column. */
class ProtectionTest {
  private static final String PEOPLE =
      """
      CREATE TABLE %1$s (id int PRIMARY KEY, note text, card text);
      ALTER TABLE %1$s REPLICA IDENTITY FULL;
      INSERT INTO %1$s VALUES (1, 'PUBLIC-1', 'SECRET-1')
      """;

  /** Afterwards the log shows the same names and types, with the card's values as the note. */
  private static final String SHIFT =
      "ALTER TABLE %1$s DROP note; ALTER TABLE %1$s RENAME card TO note; ALTER TABLE %1$s ADD card text";

  @AutoClose private final Scenario shop = new Scenario();

  @Test
  void protectedValuesReachNoFile() throws Exception {
    shop.sql(
        "CREATE TABLE users (mail text PRIMARY KEY, note text, card text, grid text[], pin text)",
        "ALTER TABLE users REPLICA IDENTITY FULL",
        "INSERT INTO users VALUES ('SECRET-a', 'PUBLIC-1', 'SECRET-1', '{{SECRET-2}}', NULL)",
        PEOPLE.formatted("listed"));
    shop.settings(
        "tables: {users: {exclude: [card], hash: [mail, grid, pin]}, listed: {columns: [id, note]}}");
    shop.runOnce();
    shop.sql(
        "INSERT INTO users VALUES ('SECRET-b', 'PUBLIC-2', 'SECRET-3', '{SECRET-4}', 'SECRET-5')",
        "UPDATE users SET note = 'PUBLIC-3', mail = 'SECRET-c' WHERE mail = 'SECRET-a'",
        "DELETE FROM users WHERE mail = 'SECRET-b'",
        "UPDATE listed SET card = 'SECRET-6'");
    shop.runOnce();

    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(Scenario.HASH_KEY.getBytes(UTF_8), "HmacSHA256"));
    String hashed = HexFormat.of().formatHex(mac.doFinal("SECRET-c".getBytes(UTF_8)));
    assertThat(shop.rows("silver.users", "mail", "note", "pin"))
        .containsExactly(hashed + "|PUBLIC-3|~");
    shop.assertMirroredAs("listed", "listed", "id", "note");
    assertThat(shop.history("listed", "id")).containsExactly("1 open");
    assertNoSecret();
    assertThat(FileSearch.filesWith(Scenario.HASH_KEY, shop.folder())).isEmpty();
    assertThat(FileSearch.filesWith("PUBLIC", shop.folder()))
        .as("the search sees into each kind of file")
        .anyMatch(file -> file.startsWith(".laketail"))
        .anyMatch(file -> file.toString().endsWith(".avro"))
        .anyMatch(file -> file.toString().endsWith(".parquet"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"exclude: [card]", "hash: [card]", "columns: [id, note]"})
  void noChangeOfColumnsLeaksAProtectedValue(String protection) throws Exception {
    Map<String, String> changes =
        Map.of(
            "renamed", "ALTER TABLE %1$s RENAME card TO pan",
            "swapped",
                "ALTER TABLE %1$s RENAME card TO x; ALTER TABLE %1$s RENAME note TO card; ALTER TABLE %1$s RENAME x TO note",
            "retyped", "ALTER TABLE %1$s ALTER card TYPE text[] USING ARRAY[card]",
            "dropped", "ALTER TABLE %1$s DROP card",
            "shifted", SHIFT,
            "paused_first", SHIFT);
    changes.keySet().forEach(table -> shop.sql(PEOPLE.formatted(table)));
    shop.settings(
        changes.keySet().stream()
            .map(table -> table + ": {" + protection + "}")
            .collect(joining(", ", "tables: {", "}")));
    shop.runOnce();
    shop.sql("ALTER TABLE paused_first ALTER id TYPE int USING id + 10");
    shop.runOnce();
    changes.forEach(
        (table, change) -> shop.sql(change.formatted(table), "UPDATE " + table + " SET id = 2"));
    shop.runOnce();
    changes.keySet().forEach(table -> shop.sql("UPDATE " + table + " SET id = 3"));
    shop.runOnce();

    changes.keySet().forEach(table -> shop.assertPaused(table, table));
    assertNoSecret();
  }

  @Test
  void aNewColumnOutsideTheAllowListStaysOut() throws Exception {
    shop.sql(PEOPLE.formatted("listed"));
    shop.settings("tables: {listed: {columns: [id, note]}}");
    shop.runOnce();
    shop.sql("ALTER TABLE listed ADD iban text DEFAULT 'SECRET-2'", "UPDATE listed SET id = 2");
    shop.runOnce();

    assertThat(shop.rowsWhere("bronze.listed", "_op = 'u'")).containsExactly("2|PUBLIC-1");
    assertNoSecret();
  }

  @Test
  void aRenameBeforeTheSnapshotReadsLeaksNothing() throws Exception {
    shop.sql(PEOPLE.formatted("people"));
    shop.settings("tables: {people: {exclude: [card]}}");
    shop.before("copyChunk", () -> shop.sql(SHIFT.formatted("people")));
    shop.runOnce();

    shop.assertPaused("people", "column");
    assertNoSecret();
  }

  @Test
  void aRenamedTableIsNotFollowedWithoutItsProtection() throws Exception {
    shop.sql(
        PEOPLE.formatted("people"),
        PEOPLE.formatted("members"),
        PEOPLE.formatted("staged").replace("SECRET", "PUBLIC"));
    String settings =
        "tables:\n  people: {exclude: [card]}\n  members: {hash: [card]}\n  staged: {}\n";
    shop.settings(settings);
    shop.start();
    shop.awaitPhase("people", Phase.STREAMING);
    shop.sql("ALTER TABLE people RENAME TO persons", "UPDATE persons SET id = 2");
    shop.awaitPhase("persons", Phase.BLOCKED);
    shop.stop();
    shop.sql(
        "ALTER TABLE members RENAME TO x; ALTER TABLE staged RENAME TO members; ALTER TABLE x RENAME TO staged",
        "UPDATE staged SET id = 2");
    shop.runOnce();
    assertThat(shop.status("persons").problem()).contains("public.people", "entry under `tables`");
    shop.assertPaused("staged", "replaced");

    shop.sql("CREATE TABLE cards (card int PRIMARY KEY); INSERT INTO cards VALUES (1)");
    shop.settings(settings + "  persons: {exclude: [card]}\n  cards: {}");
    shop.runOnce();
    shop.assertMirroredAs("persons", "persons", "id", "note");
    shop.assertMirrored("cards");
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

  @Test
  void anEntryWithTheSchemaCannotUndoTheProtectionOfOneWithout() {
    shop.sql(PEOPLE.formatted("people"));
    shop.settings("tables: {people: {exclude: [card]}, public.people: {deletes: soft}}");

    assertThatThrownBy(shop::runOnce).hasMessageContaining("public.people has two entries");
    assertThat(shop.lake()).doesNotExist();
  }

  private void assertNoSecret() throws Exception {
    assertThat(FileSearch.filesWith("SECRET", shop.folder())).isEmpty();
  }
}
