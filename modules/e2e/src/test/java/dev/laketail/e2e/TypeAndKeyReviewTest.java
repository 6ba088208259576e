package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.pipeline.TableStatus;
import dev.laketail.pipeline.TableStatus.Phase;
import dev.laketail.testkit.Engine;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** A widening applies at once. Another type or key holds silver and history until its approval. */
class TypeAndKeyReviewTest extends OnEachSource {
  @TestFactory
  Stream<DynamicTest> inTheBacklog() {
    return play(false);
  }

  @TestFactory
  Stream<DynamicTest> underARun() {
    return play(true);
  }

  private Stream<DynamicTest> play(boolean running) {
    return Alteration.play(
        shop, running, widened(), retyped(), converted(), otherKey(), newKey(), firstKey());
  }

  private Alteration widened() {
    return new Alteration(
        "a widening needs no approval, and keys still match",
        """
        CREATE TABLE wider (id int PRIMARY KEY, amt decimal(6, 1), r float4);
        INSERT INTO wider VALUES (1, 2.5, 0.1), (2, 2.5, 0.1)""",
        """
        ALTER TABLE wider %s, %s, %s;
        UPDATE wider SET amt = 123456789.5 WHERE id = 1;
        INSERT INTO wider (id) VALUES (5000000000)"""
            .formatted(
                engine.retype("id", "bigint"),
                engine.retype("amt", "decimal(20, 1)"),
                engine.retype("r", "float8")),
        () -> {
          assertThat(shop.columns("silver.wider"))
              .containsExactly("id long", "amt decimal(20, 1)", "r double");
          assertThat(shop.status("wider").waiting()).isEmpty();
          shop.assertMirrored("wider");
          assertThat(shop.history("wider", "id"))
              .containsExactly("1 closed", "1 open", "2 open", "5000000000 open");
        });
  }

  private Alteration retyped() {
    boolean postgres = engine instanceof Engine.Postgres;
    return new Alteration(
        "another type holds silver just before it, while bronze goes on",
        """
        CREATE TABLE retyped (id int PRIMARY KEY, amt decimal(6, 1), code int, r float4, must text NOT NULL);
        INSERT INTO retyped VALUES (1, 2.5, 6, 0.1, 'x')""",
        """
        UPDATE retyped SET code = 7;
        ALTER TABLE retyped %s, %s, %s, %s, %s;
        UPDATE retyped SET amt = 2.125, code = '7b', must = NULL;
        INSERT INTO retyped (id) VALUES (5000000000)"""
            .formatted(
                engine.retype("id", "bigint"),
                engine.retype("amt", "decimal(10, 3)"),
                engine.retype("code", "text"),
                engine.retype("r", "float8"),
                postgres ? "ALTER must DROP NOT NULL" : "MODIFY must text"),
        () -> {
          assertHeld("retyped");
          assertThat(shop.rows("silver.retyped", "id", "amt", "code", "must"))
              .containsExactly("1|2.5|7|x");
          assertThat(shop.rows("bronze.retyped", "code")).contains("7b");
          int key = shop.fieldId("silver.retyped", "id");
          int code = shop.fieldId("silver.retyped", "code");

          shop.approve("retyped");
          shop.assertMirrored("retyped");
          assertThat(shop.history("retyped", "id", "amt", "code"))
              .containsExactly(
                  "1|2.500|6 closed", "1|2.500|7 closed", "1|2.125|7b open", "5000000000|~|~ open");
          assertThat(shop.fieldId("silver.retyped", "id")).isEqualTo(key);
          assertThat(shop.fieldId("silver.retyped", "code")).isNotEqualTo(code);
        });
  }

  private Alteration converted() {
    return new Alteration(
        "old rows get the values that the source's conversion gave them",
        """
        CREATE TABLE converted (id int PRIMARY KEY, n text);
        INSERT INTO converted VALUES (1, 'many'), (2, '3')""",
        "UPDATE converted SET n = '2' WHERE id = 1; ALTER TABLE converted "
            + (engine instanceof Engine.Postgres
                ? "ALTER n TYPE int USING n::int * 100"
                : "MODIFY n enum('x', 'y', 'z'); ALTER TABLE converted MODIFY n int"),
        () -> {
          shop.approve("converted");
          shop.assertMirrored("converted");
          assertThat(shop.history("converted", "id", "n")).startsWith("1|~ closed");
        });
  }

  private Alteration otherKey() {
    return new Alteration(
        "rows keep their open versions under another key",
        """
        CREATE TABLE rekeyed (id int PRIMARY KEY, code int NOT NULL, v int);
        INSERT INTO rekeyed VALUES (1, 10, 0), (2, 20, 0), (3, 30, 0)""",
        """
        ALTER TABLE rekeyed %s, ADD PRIMARY KEY (code);
        UPDATE rekeyed SET id = 2 WHERE code = 10;
        DELETE FROM rekeyed WHERE code = 30"""
            .formatted(engine.dropKey("rekeyed")),
        () -> {
          assertHeld("rekeyed");
          assertThat(shop.rows("silver.rekeyed")).containsExactly("1|10|0", "2|20|0", "3|30|0");
          shop.approve("rekeyed");
          shop.assertMirrored("rekeyed");
          assertThat(shop.history("rekeyed", "code", "id"))
              .containsExactly("10|1 closed", "10|2 open", "20|2 open", "30|3 ended");
        });
  }

  private Alteration newKey() {
    return new Alteration(
        "a key in a new column gets its values from the source",
        "CREATE TABLE numbered (id int PRIMARY KEY, v int); INSERT INTO numbered VALUES (7, 0), (8, 0), (9, 0)",
        """
        ALTER TABLE numbered %s, ADD n serial PRIMARY KEY;
        UPDATE numbered SET v = 1 WHERE id = 7;
        DELETE FROM numbered WHERE id = 8;
        INSERT INTO numbered (id, v) VALUES (9, 2)"""
            .formatted(engine.dropKey("numbered")),
        () -> {
          assertHeld("numbered");
          shop.approve("numbered");
          shop.assertMirrored("numbered");
        });
  }

  private Alteration firstKey() {
    return new Alteration(
        "a table without a key chains its versions once it has one",
        "CREATE TABLE bag (id int NOT NULL, v int);%s; INSERT INTO bag VALUES (1, 0), (2, 0), (2, 1)"
            .formatted(engine.logWholeRows("bag")),
        """
        DELETE FROM bag WHERE v = 1;
        ALTER TABLE bag ADD PRIMARY KEY (id);
        UPDATE bag SET v = 5 WHERE id = 1""",
        () -> {
          assertHeld("bag");
          shop.approve("bag");
          shop.assertMirrored("bag");
          assertThat(shop.rows("gold.bag_history", "id", "v", "_is_current"))
              .containsExactly("1|0|false", "1|5|true", "2|0|true", "2|1|false");
        });
  }

  private void assertHeld(String table) {
    TableStatus status = shop.status(table);
    assertThat(status.phase()).as("%s", status).isEqualTo(Phase.PAUSED);
    assertThat(status.problem()).contains("`laketail schema approve " + table + "`");
  }
}
