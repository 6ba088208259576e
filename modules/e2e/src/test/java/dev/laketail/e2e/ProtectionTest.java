package dev.laketail.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laketail.pipeline.Request;
import dev.laketail.pipeline.TableStatus.Phase;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.Engine;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No excluded or unhashed value reaches any file, whatever happens to its column. */
class ProtectionTest extends OnEachSource {
  /** Afterwards the log shows the same names and types, with the card's values as the note. */
  private static final String SHIFT =
      "ALTER TABLE %1$s DROP note; ALTER TABLE %1$s RENAME COLUMN card TO note; ALTER TABLE %1$s ADD card text";

  @Test
  void protectedValuesReachNoFile() throws Exception {
    shop.sql(
        "CREATE TABLE users (mail varchar(20) PRIMARY KEY, note text, card text, pin text)",
        engine.logWholeRows("users"),
        "INSERT INTO users VALUES ('SECRET-a', 'PUBLIC-1', 'SECRET-1', NULL)",
        people("listed"));
    shop.settings(
        "tables: {users: {exclude: [card], hash: [mail, pin]}, listed: {columns: [id, note]}}");
    shop.runOnce();
    shop.sql(
        "INSERT INTO users VALUES ('SECRET-b', 'PUBLIC-2', 'SECRET-3', 'SECRET-5')",
        "UPDATE users SET note = 'PUBLIC-3', mail = 'SECRET-c' WHERE mail = 'SECRET-a'",
        "DELETE FROM users WHERE mail = 'SECRET-b'",
        "UPDATE listed SET card = 'SECRET-6'");
    shop.runOnce();

    assertThat(shop.rows("silver.users", "mail", "note", "pin"))
        .containsExactly(hash("SECRET-c") + "|PUBLIC-3|~");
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
    boolean postgres = engine instanceof Engine.Postgres;
    Map<String, String> changes =
        Map.of(
            "renamed",
            "ALTER TABLE %1$s RENAME COLUMN card TO pan",
            "swapped",
            "ALTER TABLE %1$s RENAME COLUMN card TO x; ALTER TABLE %1$s RENAME COLUMN note TO card; ALTER TABLE %1$s RENAME COLUMN x TO note",
            "retyped",
            postgres
                ? "ALTER TABLE %1$s ALTER card TYPE text[] USING ARRAY[card]"
                : "ALTER TABLE %1$s MODIFY card blob",
            "dropped",
            "ALTER TABLE %1$s DROP card",
            "shifted",
            SHIFT,
            "held_first",
            SHIFT);
    changes.keySet().forEach(table -> shop.sql(people(table)));
    shop.settings(
        changes.keySet().stream()
            .map(table -> table + ": {" + protection + "}")
            .collect(joining(", ", "tables: {", "}")));
    shop.runOnce();
    shop.sql("ALTER TABLE held_first " + engine.retype("id", "decimal(9, 1)"));
    shop.runOnce();
    changes.forEach(
        (table, change) -> shop.sql(change.formatted(table), "UPDATE " + table + " SET id = 2"));
    shop.runOnce();
    changes.keySet().forEach(table -> shop.sql("UPDATE " + table + " SET id = 3"));
    shop.sql("UPDATE renamed SET pan = 'SECRET-2'", "UPDATE shifted SET card = 'SECRET-3'");
    shop.runOnce();
    shop.askAll(Request.Kind.APPROVE);
    shop.database().executeUnlogged("renamed", "UPDATE renamed SET id = 4, pan = 'SECRET-4'");
    shop.askAll(Request.Kind.VERIFY_AND_REPAIR);

    changes.keySet().forEach(table -> shop.assertMirroredIn(table, "id"));
    assertThat(shop.rows("silver.renamed"))
        .containsExactly(
            "4|PUBLIC-1" + (protection.startsWith("hash") ? "|" + hash("SECRET-4") : ""));
    assertThat(shop.rows("silver.swapped").get(0).contains("PUBLIC-1"))
        .as("a column that takes a name in `exclude` or `hash` is protected too")
        .isEqualTo(protection.startsWith("columns"));
    assertNoSecret();
  }

  @Test
  void aNewColumnOutsideTheAllowListStaysOut() throws Exception {
    shop.sql(people("listed"));
    shop.settings("tables: {listed: {columns: [id, note]}}");
    shop.runOnce();
    shop.sql(
        "ALTER TABLE listed ADD iban varchar(20) DEFAULT 'SECRET-2'", "UPDATE listed SET id = 2");
    shop.runOnce();

    assertThat(shop.rowsWhere("bronze.listed", "_op = 'u'")).containsExactly("2|PUBLIC-1");
    assertNoSecret();
  }

  @Test
  void aRenameBeforeTheSnapshotReadsLeaksNothing() throws Exception {
    shop.sql(people("people"));
    shop.settings("tables: {people: {exclude: [card]}}");
    shop.before("copyChunk", () -> shop.sql(SHIFT.formatted("people")));
    shop.runOnce();

    shop.approve("people");

    assertThat(shop.rows("silver.people")).containsExactly("1");
    assertNoSecret();
  }

  @Test
  void aRenameBeforeARepairReadsLeaksNothing() throws Exception {
    shop.sql(people("people"));
    shop.settings("tables: {people: {hash: [card]}}");
    shop.runOnce();
    shop.before("copyChunk", () -> shop.sql(SHIFT.formatted("people")));
    shop.resync("people");
    shop.approve("people");

    assertThat(shop.rows("silver.people", "id", "note", "card"))
        .containsExactly("1|" + hash("SECRET-1") + "|~");
    assertNoSecret();
  }

  @Test
  void aTableThatTakesTheNameWithAProtectedColumnRenamedWaitsForTheSettings() throws Exception {
    shop.sql(people("people"));
    String settings = "source: {include: [people]}\ntables: {people: {exclude: [%s]}}";
    shop.settings(settings.formatted("card"));
    shop.start();
    shop.awaitPhase("people", Phase.STREAMING);
    shop.sql(
        people("ghost").replace("card", "pan"),
        "ALTER TABLE people RENAME TO retired; ALTER TABLE ghost RENAME TO people",
        "UPDATE people SET id = 2");
    Await.until("it waits", () -> shop.status("people").phase() == Phase.PAUSED);
    shop.stop();
    assertThat(shop.status("people").problem()).contains("protected column card", "`exclude`");

    shop.settings(settings.formatted("pan"));
    shop.runOnce();
    shop.assertMirroredAs("people", "people", "id", "note");
    assertNoSecret();
  }

  @Test
  void aRenamedTableIsNotFollowedWithoutItsProtection() throws Exception {
    shop.sql(people("people"), people("members"), people("staged").replace("SECRET", "PUBLIC"));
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
    assertThat(shop.status("persons").problem())
        .contains(shop.database().defaultSchema() + ".people", "entry under `tables`");
    shop.assertWaitsForAccept("staged", ".members");

    shop.sql("CREATE TABLE cards (card int PRIMARY KEY); INSERT INTO cards VALUES (1)");
    shop.settings(settings + "  persons: {exclude: [card]}\n  cards: {}");
    shop.runOnce();
    shop.assertMirroredAs("persons", "persons", "id", "note");
    shop.assertMirrored("cards");
    shop.assertWaitsForAccept("staged", ".members");
    shop.sql("UPDATE staged SET card = 'PUBLIC-2'");
    shop.resyncAndAccept("staged");
    shop.assertMirrored("staged");
    assertNoSecret();
  }

  @Test
  void anEntryWithTheSchemaCannotUndoTheProtectionOfOneWithout() {
    shop.sql(people("people"));
    String qualified = shop.database().defaultSchema() + ".people";
    shop.settings("tables: {people: {exclude: [card]}, " + qualified + ": {deletes: soft}}");

    assertThatThrownBy(shop::runOnce).hasMessageContaining(qualified + " has two entries");
    assertThat(shop.lake()).doesNotExist();
  }

  static String hash(String text) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(Scenario.HASH_KEY.getBytes(UTF_8), "HmacSHA256"));
    return HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)));
  }

  private String people(String table) {
    return String.join(
        ";",
        "CREATE TABLE " + table + " (id int PRIMARY KEY, note text, card text)",
        engine.logWholeRows(table),
        "INSERT INTO " + table + " VALUES (1, 'PUBLIC-1', 'SECRET-1')");
  }

  private void assertNoSecret() throws Exception {
    assertThat(FileSearch.filesWith("SECRET", shop.folder())).isEmpty();
  }
}
