package dev.laketail.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laketail.core.Stamp;
import dev.laketail.core.Values;
import dev.laketail.core.source.Position;
import dev.laketail.testkit.Engine;
import dev.laketail.testkit.Follower;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Every source tells whole transactions, in commit order, once from any position. */
class StreamContractTest extends OnEveryVersion {
  @Test
  void eachKindOfChangeComesWithItsRows() {
    Follower follower = followItems();
    database.execute(
        "INSERT INTO items VALUES (1, 'a'), (2, NULL)",
        "UPDATE items SET v = '' WHERE id = 1",
        "UPDATE items SET id = 3 WHERE id = 1",
        "DELETE FROM items WHERE id = 2",
        "TRUNCATE items");

    assertThat(follower.drain())
        .containsExactly(
            "c items (1,a)",
            "c items (2,null)",
            "u items (1,a) (1,)",
            "u items (1,) (3,)",
            "d items (2,null)",
            "t items");
    assertThat(follower.transactions).hasSize(5);
  }

  @Test
  void aTransactionOverSeveralTablesHasOneStampWithItsCommitTime() {
    create("bag", "n int");
    Follower follower = followItems();
    long before = Values.micros(Instant.now().truncatedTo(ChronoUnit.SECONDS));
    database.execute(
        "BEGIN; INSERT INTO items VALUES (1, 'a'); INSERT INTO bag VALUES (1); DELETE FROM items; COMMIT");

    assertThat(follower.drain()).containsExactly("c items (1,a)", "c bag (1)", "d items (1,a)");
    assertThat(follower.transactions).hasSize(1);
    assertThat(follower.transactions.get(0).micros()).isBetween(before, Values.nowMicros());
    assertThat(follower.transactions.get(0).position()).isNotBlank();
  }

  @Test
  void transactionsComeInCommitOrderOnceAcrossRestarts() throws SQLException {
    Follower follower = followItems();
    Connection early = begin("INSERT INTO items VALUES (1, 'early')");
    database.execute("INSERT INTO items VALUES (2, 'late')");
    assertThat(follower.drain()).containsExactly("c items (2,late)");

    follower.stop();
    early.commit();
    assertThat(follower.attach()).isNull();
    assertThat(follower.drain()).containsExactly("c items (1,early)");
    assertThat(follower.attach()).isNull();
    assertThat(follower.drain()).isEmpty();
  }

  @Test
  void everyPositionResumesWithTheSameTransactionsAndOrders() {
    Follower follower = followItems();
    String nextFile =
        engine instanceof Engine.Postgres ? "SELECT pg_switch_wal()" : "FLUSH BINARY LOGS";
    List<Position> positions = new ArrayList<>();
    List<String> changes = new ArrayList<>();
    for (int id = 0; id < 4; id++) {
      positions.add(follower.position);
      database.execute("INSERT INTO items VALUES (" + id + ", 'a')");
      if (id == 1) {
        database.execute(nextFile);
      }
      changes.addAll(follower.drain());
    }
    List<Stamp> stamps = List.copyOf(follower.transactions);

    assertThat(changes).hasSize(4);
    for (int i = 0; i < positions.size(); i++) {
      follower.transactions.clear();
      follower.position = positions.get(i);
      assertThat(follower.attach()).isNull();
      assertThat(follower.drain()).isEqualTo(changes.subList(i, 4));
      assertThat(follower.transactions).isEqualTo(stamps.subList(i, 4));
    }
  }

  @Test
  void rolledBackWorkNeverShows() {
    Follower follower = followItems();
    database.execute(
        "BEGIN; INSERT INTO items VALUES (1, NULL); SAVEPOINT s; INSERT INTO items VALUES (2, '')",
        "ROLLBACK TO s; INSERT INTO items VALUES (3, 'kept'); COMMIT",
        "BEGIN; SAVEPOINT s; INSERT INTO items VALUES (4, ''); RELEASE SAVEPOINT s; ROLLBACK");

    assertThat(follower.drain()).containsExactly("c items (1,null)", "c items (3,kept)");
  }

  @Test
  void theHeadIsReachedWithoutAWriteAndPassesOpenTransactions() throws SQLException {
    Follower follower = followItems();
    closing(engine.shared().createDatabase())
        .execute("CREATE TABLE items (n int); INSERT INTO items VALUES (1)");
    Connection open = begin("INSERT INTO items VALUES (1, 'a')");
    long head = follower.source.headOrder();
    assertThat(follower.drainTo(head)).isEmpty();

    open.commit();
    assertThat(follower.drain()).containsExactly("c items (1,a)");
    assertThat(follower.transactions.get(0).order())
        .isGreaterThan(head)
        .isLessThanOrEqualTo(follower.source.headOrder());
  }

  @Test
  void aLargeTransactionComesInBoundedPollsAndWholeAfterTheListenerFails() {
    Follower follower = followItems();
    database.execute(
        "INSERT INTO items SELECT g, repeat('p', 1000) FROM " + engine.numbers(20_000));
    AtomicInteger seen = new AtomicInteger();
    RuntimeException full = new IllegalStateException("full");
    follower.onChange =
        change -> {
          if (seen.incrementAndGet() == 19_000) {
            throw full;
          }
        };
    while (seen.get() == 0) {
      follower.stream.poll(follower);
    }
    assertThatThrownBy(follower::drain).isSameAs(full);

    assertThat(follower.attach()).isNull();
    assertThat(follower.drain()).hasSize(20_000).doesNotHaveDuplicates();
  }
}
