package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.lake.LakeSettings;
import dev.laketail.pipeline.Reviews;
import dev.laketail.pipeline.SchemaChange;
import dev.laketail.testkit.Engine;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** New, renamed and dropped columns wait for a verdict while rows flow, and lose nothing by it. */
class ColumnReviewTest extends OnEachSource {
  @TestFactory
  Stream<DynamicTest> inTheBacklog() {
    return play(false);
  }

  @TestFactory
  Stream<DynamicTest> underARun() {
    return play(true);
  }

  private Stream<DynamicTest> play(boolean running) {
    shop.settings("tables: {soft: {deletes: soft}}");
    return Alteration.play(
        shop,
        running,
        added(),
        rejected(),
        defaulted(),
        reused(),
        dropped(),
        moved(),
        soft(),
        keyless());
  }

  private Alteration added() {
    return new Alteration(
        "approval gives every version the value that it had",
        "CREATE TABLE added (id int PRIMARY KEY, v int); INSERT INTO added VALUES (1, 0), (2, 0)",
        """
        ALTER TABLE added ADD tier text;
        UPDATE added SET tier = 'a' WHERE id = 1;
        UPDATE added SET v = 1 WHERE id = 1;
        UPDATE added SET tier = 'b' WHERE id = 1;
        DELETE FROM added WHERE id = 2;
        INSERT INTO added VALUES (3, 0, 'c')""",
        () -> {
          assertThat(shop.schemaList("added")).containsExactly("ADD tier WAITING");
          assertThat(shop.rowsWhere("bronze.added", "_op = 'u'", "tier"))
              .containsExactly("a", "a", "b");
          shop.assertMirroredAs("added", "added", "id", "v");
          assertThat(shop.history("added", "id", "v"))
              .containsExactly("1|0 closed", "1|1 open", "2|0 ended", "3|0 open");

          shop.approve("added", "tier");
          shop.assertMirrored("added");
          assertThat(shop.history("added", "id", "v", "tier"))
              .containsExactly(
                  "1|0|~ closed",
                  "1|0|a closed",
                  "1|1|a closed",
                  "1|1|b open",
                  "2|0|~ ended",
                  "3|0|c open");
          assertThat(shop.status("added").gap()).isNull();
          List<SchemaChange> registry =
              Reviews.list(LakeSettings.at(shop.lake()), List.of("added"));
          assertThat(registry).extracting(SchemaChange::version).containsExactly(1, 2);
          assertThat(registry)
              .extracting(SchemaChange::position)
              .allMatch(position -> position.matches("(lsn|file)=.+"));
          assertThat(shop.schemaList("added")).containsExactly("ADD tier APPROVED");
        });
  }

  private Alteration rejected() {
    return new Alteration(
        "a rejected column stays out until it is approved by name",
        "CREATE TABLE rejected (id int PRIMARY KEY); INSERT INTO rejected VALUES (1)",
        "ALTER TABLE rejected ADD notes text, ADD n int; UPDATE rejected SET notes = 'x', n = 1",
        () -> {
          shop.reject("rejected", "notes");
          shop.approve("rejected");
          assertThat(shop.schemaList("rejected"))
              .containsExactly("ADD notes REJECTED", "ADD n APPROVED");
          shop.assertMirroredAs("rejected", "rejected", "id", "n");

          shop.approve("rejected", "notes");
          shop.assertMirroredIn("rejected", "id", "notes", "n");
        });
  }

  private Alteration defaulted() {
    return new Alteration(
        "old rows get the default that they have, also when no write follows",
        "CREATE TABLE filled (id int PRIMARY KEY); INSERT INTO filled VALUES (1)",
        """
        ALTER TABLE filled ADD tier varchar(9) DEFAULT 'basic';
        ALTER TABLE filled ALTER tier SET DEFAULT 'gold';
        INSERT INTO filled VALUES (2, NULL);
        ALTER TABLE filled ADD luck"""
            + (engine instanceof Engine.Postgres
                ? " float8 DEFAULT random()"
                : " double NOT NULL DEFAULT 0.5"),
        () -> {
          assertThat(shop.history("filled", "id")).containsExactly("1 open", "2 open");
          shop.approve("filled");
          shop.assertMirrored("filled");
          assertThat(shop.rows("silver.filled", "id", "tier")).containsExactly("1|basic", "2|~");
          assertThat(shop.history("filled", "id", "_origin"))
              .startsWith("1|snapshot closed")
              .contains("1|repair open");
        });
  }

  private Alteration reused() {
    return new Alteration(
        "a rename keeps the field, and a name that is used again gets a new one",
        "CREATE TABLE reused (id int PRIMARY KEY, a text, b text); INSERT INTO reused VALUES (1, 'keep', 'dead')",
        """
        ALTER TABLE reused RENAME COLUMN a TO c;
        ALTER TABLE reused DROP b;
        ALTER TABLE reused ADD b text;
        INSERT INTO reused VALUES (2, 'new', 'live')""",
        () -> {
          assertThat(shop.rows("silver.reused", "id", "a")).containsExactly("1|keep", "2|new");
          int renamed = shop.fieldId("silver.reused", "a");
          int dead = shop.fieldId("silver.reused", "b");

          shop.approve("reused");
          assertThat(shop.rows("silver.reused")).containsExactly("1|keep|~", "2|new|live");
          shop.assertMirroredIn("reused", "id", "c", "b");
          for (String table : List.of("bronze.reused", "silver.reused", "gold.reused_history")) {
            assertThat(shop.fieldId(table, "c")).isEqualTo(renamed);
          }
          assertThat(shop.fieldId("silver.reused", "b")).isNotEqualTo(dead);
          assertThat(shop.history("reused", "id", "b__3"))
              .containsExactly("1|dead open", "2|~ open");
        });
  }

  private Alteration dropped() {
    return new Alteration(
        "a dropped column reads NULL, opens no version and stays in history",
        """
        CREATE TABLE lean (id int PRIMARY KEY, v int, note text);
        INSERT INTO lean VALUES (1, 0, 'x'), (2, 0, 'y'), (3, 0, 'z')""",
        """
        ALTER TABLE lean DROP note;
        UPDATE lean SET v = 1 WHERE id = 1;
        BEGIN; UPDATE lean SET v = 5 WHERE id = 2; UPDATE lean SET v = 0 WHERE id = 2; COMMIT""",
        () -> {
          List<String> versions = List.of("1|0|x closed", "1|1|~ open", "2|0|y open", "3|0|z open");
          assertThat(shop.schemaList("lean")).containsExactly("DROP note WAITING");
          assertThat(shop.rows("silver.lean")).containsExactly("1|1|~", "2|0|~", "3|0|z");
          assertThat(shop.history("lean", "id", "v", "note")).isEqualTo(versions);
          assertThat(shop.verify("lean").verification().differingRows()).isZero();

          shop.approve("lean");
          assertThat(shop.rows("silver.lean")).containsExactly("1|1", "2|0", "3|0");
          assertThat(shop.history("lean", "id", "v", "note")).isEqualTo(versions);
          assertThat(shop.status("lean").gap()).isNull();
        });
  }

  private Alteration moved() {
    return new Alteration(
        "values keep their columns when those change places",
        "CREATE TABLE moved (id int PRIMARY KEY, lo int, hi int)",
        "INSERT INTO moved (id, lo, hi) VALUES (1, 10, 99);"
            + (engine instanceof Engine.Postgres
                ? "ALTER TABLE moved DROP lo; ALTER TABLE moved ADD lo int DEFAULT 10;"
                : "ALTER TABLE moved MODIFY hi int AFTER id;")
            + "INSERT INTO moved (id, lo, hi) VALUES (2, 10, 99)",
        () -> {
          shop.approve("moved");
          assertThat(shop.rows("silver.moved", "id", "lo", "hi"))
              .containsExactly("1|10|99", "2|10|99");
          assertThat(shop.rows("gold.moved_history", "hi")).containsOnly("99");
        });
  }

  private Alteration soft() {
    return new Alteration(
        "a softly deleted row keeps its last value of a column that waited",
        "CREATE TABLE soft (id int PRIMARY KEY, a text); INSERT INTO soft VALUES (1, 'x'), (2, 'y')",
        """
        ALTER TABLE soft ADD n int;
        UPDATE soft SET n = id;
        DELETE FROM soft WHERE id = 2;
        ALTER TABLE soft RENAME COLUMN a TO b""",
        () -> {
          shop.approve("soft");
          assertThat(shop.rows("silver.soft", "id", "b", "n", "_deleted"))
              .containsExactly("1|x|1|false", "2|y|2|true");
          assertThat(shop.resync("soft").repair().total()).isZero();
        });
  }

  private Alteration keyless() {
    return new Alteration(
        "rows without a key are found across a new default and a drop",
        "CREATE TABLE bag (v int, w int);%s; INSERT INTO bag VALUES (1, 1), (1, 2), (2, 1), (3, 1)"
            .formatted(engine.logWholeRows("bag")),
        """
        ALTER TABLE bag ADD n int DEFAULT 7;
        DELETE FROM bag WHERE v = 2;
        ALTER TABLE bag DROP w;
        UPDATE bag SET n = 8 WHERE v = 1""",
        () -> {
          assertThat(shop.rows("silver.bag", "v")).containsExactly("1", "1", "3");
          shop.approve("bag");
          shop.assertMirroredIn("bag", "v", "n");
        });
  }
}
