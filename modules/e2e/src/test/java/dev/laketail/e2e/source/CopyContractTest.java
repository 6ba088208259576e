package dev.laketail.e2e.source;

import static dev.laketail.testkit.Refusals.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laketail.core.RowBuilder;
import dev.laketail.core.Values;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.testkit.Engine;
import dev.laketail.testkit.Follower;
import dev.laketail.testkit.Follower.Rows;
import dev.laketail.testkit.Writers;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Every source reads tables in chunks, exactly and by key, while others write. */
class CopyContractTest extends OnEveryVersion {
  @Test
  void chunksHoldEachUnchangedRowOnceAlsoAfterARestart() {
    String sparse =
        engine instanceof Engine.Postgres ? "ALTER TABLE wide ALTER pad SET STORAGE PLAIN" : "DO 0";
    create("wide", "id int PRIMARY KEY, n int, pad text");
    Follower follower =
        follow(
            sparse,
            "INSERT INTO wide SELECT 2 * g, 0, repeat('p', 7000) FROM " + engine.numbers(2500),
            engine.analyze("wide"));
    List<SourceColumn> columns = follower.describe("wide").columns().subList(0, 2);
    Rows rows = new Rows(columns);
    long before = Values.micros(Instant.now()) - 1_000_000;
    String write =
        "INSERT INTO wide VALUES (2 * %1$d - 1, 1, ''); DELETE FROM wide WHERE id = 2 * %1$d - 9";

    try (Writers writers = new Writers(database, 1, write::formatted);
        Source restarted = open(database.url())) {
      List<String> chunks = follower.source.planCopy(table("wide"));
      assertThat(chunks).hasSizeGreaterThan(1);
      follower.stop();
      restarted.attach(follower.lakeId, List.of(table("wide")), follower.position, Map.of());
      for (String chunk : chunks) {
        writers.awaitMore(3);
        restarted.copyChunk(table("wide"), columns, chunk, rows);
      }
    }
    assertThat(rows.texts.stream().filter(row -> row.endsWith(",0)")).sorted())
        .isEqualTo(
            IntStream.rangeClosed(1, 2500).mapToObj(i -> "(" + 2 * i + ",0)").sorted().toList());
    assertThat(rows.stamp.order()).isZero();
    assertThat(rows.stamp.micros()).isBetween(before, Values.nowMicros());
  }

  @Test
  void anEmptyTableHasOneEmptyChunk() {
    Follower follower = followItems();

    assertThat(follower.source.planCopy(table("items"))).hasSize(1);
    assertThat(follower.copy("items")).isEmpty();
    assertThat(follower.copyExactly("items").texts).isEmpty();
  }

  @Test
  void anExactCopyAndTheLogAfterItHoldEachRowOnce() {
    create("events", "n int");
    Follower follower = follow();
    List<Rows> copies = new ArrayList<>();
    try (Writers writers = new Writers(database, 3, "INSERT INTO events VALUES (%d)"::formatted)) {
      for (int i = 0; i < 4; i++) {
        writers.awaitMore(5);
        copies.add(follower.copyExactly("events"));
      }
    }

    List<String> logged = follower.drain();
    for (Rows copy : copies) {
      long before =
          follower.transactions.stream().filter(t -> t.order() <= copy.stamp.order()).count();
      assertThat(copy.texts.stream().map(row -> "c events " + row).sorted().toList())
          .isEqualTo(logged.stream().limit(before).sorted().toList());
    }
  }

  @Test
  void keysFindTheirRowsWhateverTheyContain() {
    create("t", "a varchar(20), b int, v int, PRIMARY KEY (a, b)");
    Follower follower =
        follow("INSERT INTO t SELECT concat('o''é?', g), g, -g FROM " + engine.numbers(1300));
    List<SourceColumn> columns = follower.describe("t").columns();
    List<byte[]> keys = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (int i = 101; i <= 1400; i++) {
      keys.add(new RowBuilder().addString("o'é?" + i).addLong(i).build());
      if (i <= 1300) {
        expected.add("(o'é?%d,%d,%d)".formatted(i, i, -i));
      }
    }
    keys.add(keys.get(0));
    keys.add(new RowBuilder().addString("\\' OR 1 = 1 -- ").addLong(1).build());

    Rows rows = new Rows(columns);
    try (Writers writers =
        new Writers(database, 1, "UPDATE t SET v = %d WHERE b <= 100"::formatted)) {
      follower.source.copyKeys(table("t"), columns, columns.subList(0, 2), keys, rows);
      writers.awaitMore(1);
    }
    assertThat(rows.texts).containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void aColumnOrTableThatIsGoneStopsTheCopy() {
    Follower follower = followItems();
    List<SourceColumn> columns = follower.describe("items").columns();
    String chunk = follower.source.planCopy(table("items")).get(0);
    Runnable copy =
        () -> follower.source.copyChunk(table("items"), columns, chunk, new Rows(columns));

    database.execute("ALTER TABLE items DROP v; ALTER TABLE items ADD v int");
    assertFails(copy, "TABLE", "column v");
    database.execute("DROP TABLE items");
    assertFails(copy, "TABLE", table("items").toString());
  }

  @Test
  void aSinksFailurePassesThroughAndTheNextReadWorks() {
    Follower follower = followItems();
    database.execute("INSERT INTO items VALUES (1, 'a'), (2, 'b')");
    List<SourceColumn> columns = follower.describe("items").columns();
    RuntimeException full = new IllegalStateException("full");
    Rows failing = new Rows(columns);
    failing.onRow =
        row -> {
          throw full;
        };

    assertThatThrownBy(() -> follower.source.copyExactly(table("items"), columns, failing))
        .isSameAs(full);
    assertThat(follower.copy("items")).containsExactly("(1,a)", "(2,b)");
  }
}
