package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.pipeline.Answer;
import dev.laketail.pipeline.Request;
import dev.laketail.pipeline.repair.Verification;
import dev.laketail.pipeline.repair.Verification.Difference;
import dev.laketail.testkit.Writers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Verify is exact while the source is written, however a table's rows are told apart. */
class VerifyTest extends OnEachSource {
  private static final List<String> TABLES = List.of("bag", "declared", "hashed", "keyed");

  /** A writer at full speed would only take the processor from the lake. */
  private static final long WRITE_INTERVAL_NANOS = 10_000_000;

  @Test
  void writesRaiseNoAlarmAndHideNoWrongValue() throws Exception {
    for (String table : TABLES) {
      String key = table.equals("hashed") || table.equals("keyed") ? "PRIMARY KEY" : "";
      shop.sql(
          "CREATE TABLE %s (id int %s, v int, note text)".formatted(table, key),
          table.equals("keyed") ? "SELECT 1" : engine.logWholeRows(table),
          "INSERT INTO %s SELECT g, 0, 'right' FROM %s".formatted(table, engine.numbers(300)));
    }
    shop.settings(
        "commit_interval: 5s\ntables: {hashed: {hash: [id]}, declared: {key: [id]}, bag: {}, keyed: {}}");
    shop.runOnce();
    try (Writers writers = new Writers(shop.database(), 1, VerifyTest::write)) {
      assertNoDifference();
      shop.start();

      for (String table : TABLES) {
        shop.database()
            .executeUnlogged(table, "UPDATE " + table + " SET note = 'wrong' WHERE id = 250");
      }
      List<Answer.OfTable> answers = shop.askAll(Request.Kind.VERIFY_AND_REPAIR);
      assertThat(answers.get(0).verification().examples())
          .extracting(each -> each.kind() + " " + each.key().get("note"))
          .containsExactlyInAnyOrder("ONLY_IN_SILVER right", "MISSING_IN_SILVER wrong");
      assertWrongNote(answers.get(1), "250");
      assertWrongNote(answers.get(2), ProtectionTest.hash("250"));
      assertWrongNote(answers.get(3), "250");
      assertThat(answers)
          .extracting(answer -> answer.repair().total())
          .containsExactly(2L, 1L, 1L, 1L);
      writers.awaitMore(5);
      assertNoDifference();
    }
    shop.catchUp();

    shop.assertMirrored("bag", "declared", "keyed");
    shop.assertMirroredIn("hashed", "v", "note");
    assertThat(
            shop.rowsWhere(
                "bronze.keyed", "_origin = 'repair' AND _op != 'g'", "_op", "id", "note"))
        .containsExactly("u|250|wrong");
  }

  private void assertNoDifference() {
    assertThat(shop.askAll(Request.Kind.VERIFY))
        .hasSameSizeAs(TABLES)
        .allSatisfy(
            answer -> {
              assertThat(answer.problem()).isNull();
              assertThat(answer.verification().examples()).isEmpty();
              assertThat(answer.verification().sourceRows()).isEqualTo(300);
              assertThat(answer.verification().silverRows()).isEqualTo(300);
            });
  }

  private static void assertWrongNote(Answer.OfTable answer, String key) {
    assertThat(answer.verification().examples())
        .as(answer.lakeName())
        .containsExactly(
            new Difference(Verification.Kind.DIFFERS, Map.of("id", key), List.of("note")));
  }

  /** Keeps the number of rows, and leaves those above 200 alone. */
  private static String write(int number) {
    LockSupport.parkNanos(WRITE_INTERVAL_NANOS);
    String writes =
        """
        UPDATE %1$s SET v = v + 1, id = -id WHERE abs(id) = 1 + %2$d * 37 %% 200;
        DELETE FROM %1$s WHERE abs(id) = 1 + %2$d * 101 %% 200;
        INSERT INTO %1$s VALUES (1 + %2$d * 101 %% 200, %2$d, 'new');
        """;
    return "BEGIN;" + writes.formatted(TABLES.get(number % TABLES.size()), number) + "COMMIT";
  }
}
