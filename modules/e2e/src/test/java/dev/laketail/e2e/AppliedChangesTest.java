package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.Await;
import dev.laketail.testkit.Engine;
import dev.laketail.testkit.PostgresServer;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** With {@code schema_changes: apply}, a run follows every change with nobody's help. */
class AppliedChangesTest {
  private final Engine engine = new Engine.Postgres(PostgresServer.newestVersion());
  @AutoClose private final Scenario shop = new Scenario();

  @Test
  void sparkReadsEveryShapeThatATableHasHad() {
    shop.settings("schema_changes: apply");
    shop.sql(
        "CREATE TABLE parts (id int PRIMARY KEY, a text, code int, r real, gone text)",
        "INSERT INTO parts VALUES (1, 'oak', 7, 0.5, 'x'), (2, 'elm', 8, 1.5, 'y')");
    shop.start();
    shop.awaitMirrored("parts");
    long first = snapshot("silver.parts");
    shop.sql(
        "ALTER TABLE parts RENAME a TO name",
        "ALTER TABLE parts ALTER id TYPE bigint, ALTER r TYPE float8, DROP gone",
        "UPDATE parts SET name = 'fir' WHERE id = 1");
    shop.catchUp();
    assertThat(shop.spark("SELECT id, name, code, r FROM silver.parts WHERE id < 5000000000"))
        .isEqualTo(shop.rows("silver.parts"))
        .containsExactly("1|fir|7|0.5", "2|elm|8|1.5");

    shop.sql("ALTER TABLE parts ALTER code TYPE text USING code || 'b', ADD tier int DEFAULT 3");
    Await.until(
        "the repair",
        () -> shop.rows("silver.parts").equals(List.of("1|fir|7b|0.5|3", "2|elm|8b|1.5|3")));
    shop.rebuild("parts");

    assertThat(shop.schemaList("parts")).hasSize(6).allMatch(line -> line.endsWith("APPROVED"));
    assertThat(shop.spark("SELECT id, name, code, r, tier FROM silver.parts"))
        .isEqualTo(Scenario.lines(shop.database().canonicalRows("parts")));
    assertThat(shop.spark("SELECT name, code, gone, tier FROM gold.parts_history WHERE id = 1"))
        .containsExactly("fir|7b|~|3", "fir|7|~|~", "oak|7|x|~");
    assertThat(shop.spark("SELECT id, name, code__3, code FROM bronze.parts WHERE _op = 'r'"))
        .containsExactly("1|oak|7|~", "2|elm|8|~");
    assertThat(shop.spark("SELECT id, a, code, r, gone FROM silver.parts VERSION AS OF " + first))
        .containsExactly("1|oak|7|0.5|x", "2|elm|8|1.5|y");
  }

  @Test
  void aPartitionColumnIsRenamedWidenedRetypedAndDropped() {
    Map<String, String> changes =
        Map.of(
            "renamed",
            "RENAME p TO q",
            "widened",
            engine.retype("p", "bigint"),
            "retyped",
            engine.retype("p", "text"),
            "dropped",
            "DROP p");
    StringBuilder settings = new StringBuilder("schema_changes: apply\ntables:\n");
    for (String table : changes.keySet()) {
      shop.sql(
          "CREATE TABLE %1$s (id int PRIMARY KEY, v int, p int); INSERT INTO %1$s VALUES (1, 0, 5), (2, 0, 6), (3, 0, 6)"
              .formatted(table));
      settings.append("  %s: {partition_by: [p, 'bucket(2, p)']}\n".formatted(table));
    }
    shop.settings(settings.toString());
    shop.runOnce();
    changes.forEach(
        (table, change) ->
            shop.sql(
                "ALTER TABLE " + table + " " + change,
                "UPDATE " + table + " SET v = 1 WHERE id = 2"));
    shop.runOnce();
    shop.wipeState();
    changes.keySet().forEach(table -> shop.sql("DELETE FROM " + table + " WHERE id = 1"));
    shop.runOnce();

    shop.assertMirrored("renamed", "widened", "retyped");
    shop.assertMirroredIn("dropped", "id", "v");
    Map.of("renamed", "q = 6", "widened", "p = 6", "retyped", "p = '6'", "dropped", "id > 0")
        .forEach(
            (table, filter) -> {
              String silver = "silver." + table;
              assertThat(shop.rowsWhere(silver, filter, "id", "v"))
                  .isEqualTo(shop.spark("SELECT id, v FROM " + silver + " WHERE " + filter))
                  .containsExactly("2|1", "3|0");
              assertThat(shop.metadata(silver, Table::spec).fields())
                  .hasSize(table.equals("dropped") ? 0 : 2);
            });
  }

  @Test
  void aNewKeyAppliesAndADroppedColumnOfADeclaredOnePauses() {
    shop.sql(
        "CREATE TABLE rekeyed (id int PRIMARY KEY, v int); INSERT INTO rekeyed VALUES (1, 0), (2, 0)",
        "CREATE TABLE declared (id int PRIMARY KEY, code int); INSERT INTO declared VALUES (1, 10)");
    shop.settings("schema_changes: apply\ntables: {declared: {key: [code]}}");
    shop.runOnce();
    shop.sql(
        "ALTER TABLE rekeyed DROP id, ADD n serial PRIMARY KEY",
        "UPDATE rekeyed SET v = 1 WHERE n = 1",
        "ALTER TABLE declared DROP code",
        "INSERT INTO declared VALUES (2)");
    shop.runOnce();

    shop.assertMirroredIn("rekeyed", "v", "n");
    shop.assertPaused("declared", "code for its key");
    assertThat(shop.rows("silver.declared", "id")).containsExactly("1");
    shop.settings("schema_changes: apply");
    shop.runOnce();
    shop.assertMirroredIn("declared", "id");
  }

  private long snapshot(String table) {
    return shop.metadata(table, Table::currentSnapshot).snapshotId();
  }
}
