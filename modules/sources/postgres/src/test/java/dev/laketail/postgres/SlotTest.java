package dev.laketail.postgres;

import static dev.laketail.postgres.Sources.table;
import static dev.laketail.testkit.Refusals.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.source.Gap;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Source.Retention;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.Follower;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

class SlotTest extends OnEachVersion {
  private static final String ITEMS = "create table items (id int primary key)";

  @Test
  void aDroppedSlotIsAGapUntilTheNewPositionIsStored() {
    Follower follower = follow(ITEMS);
    Position stored = follower.position;
    follower.stop();
    database.execute(
        "select pg_drop_replication_slot('laketail_" + follower.lakeId + "')",
        "insert into items values (1)");

    assertThat(follower.attach()).contains("is gone");
    follower.position = stored;
    assertThat(follower.attach()).contains("past the lake's position");
    assertThat(follower.attach()).isNull();
    database.execute("insert into items values (2)");
    assertThat(follower.drain()).containsExactly("c items (2)");
  }

  @Test
  void aStreamNeverStartsLaterThanAsked() {
    Follower follower = follow(ITEMS);
    Position stored = follower.position;
    database.execute("insert into items values (1)");
    follower.drain();
    follower.stream.acknowledge(follower.position);
    follower.stop();

    assertFails(
        () -> follower.source.stream(follower.lakeId, stored), "SOURCE_UNAVAILABLE", "slot");
  }

  @Test
  void anotherServerStartsANewEpoch() {
    Follower follower = follow(ITEMS);
    Position stored = new Place(1L << 50, "42", 1, 3, false, database.name()).position();
    follower.position = stored;

    assertThat(follower.attach()).contains("another server");
    assertThat(Place.of(follower.position).epoch()).isEqualTo(4);
    assertThat(follower.gap.kind()).isEqualTo(Gap.Kind.FOREIGN);
    assertThat(follower.rejoin().get(table("items")).definition().traced()).isFalse();
    database.execute("insert into items values (1)");
    assertThat(follower.drain()).containsExactly("c items (1)");
    assertThat(follower.transactions.get(0).order()).isGreaterThan(stored.order());
    assertThat(follower.copyExactly("items").stamp.order()).isGreaterThan(stored.order());
  }

  @Test
  void anotherServerIsLeftAsItIsUntilATableRejoins() {
    Follower follower = follow(ITEMS);
    follower.stop();
    follower.source.teardown(follower.lakeId);
    follower.position = new Place(1L << 50, "42", 1, 3, false, database.name()).position();
    assertThat(follower.source.isSourceOf(follower.lakeId, follower.position)).isTrue();
    assertThat(
            follower.source.isSourceOf(
                follower.lakeId, new Place(1, "42", 1, 3, false, "other").position()))
        .isFalse();

    assertThat(follower.attach()).contains("another server");
    database.execute("insert into items values (1)");
    assertThat(follower.drain()).isEmpty();
    assertThat(follower.attach()).isNull();
    assertThat(slots()).isEqualTo("0");
    assertThat(database.rows("select from pg_publication")).isEmpty();

    Position beforeTheSlot = follower.position;
    follower.rejoin();
    database.execute("insert into items values (2)");
    assertThat(follower.drain()).containsExactly("c items (2)");
    follower.position = beforeTheSlot;
    assertThat(follower.attach()).isNull();
    assertThat(follower.drain()).containsExactly("c items (2)");
  }

  @Test
  void aDroppedPublicationIsAGapAndTheLogFlowsAgain() {
    Follower follower = follow(ITEMS);
    follower.stop();
    database.execute(
        "drop publication laketail_" + follower.lakeId, "insert into items values (1)");

    assertThat(follower.attach()).contains("publication", "dropped");
    assertThat(follower.gap.kind()).isEqualTo(Gap.Kind.LOST);
    assertThat(follower.rejoin().get(table("items")).definition().traced()).isTrue();
    database.execute("insert into items values (2)");
    assertThat(follower.drain()).containsExactly("c items (2)");
  }

  @Test
  void anEditedPublicationIsAGapAndIsSetRightAgain() {
    Follower follower = follow(ITEMS);
    database.execute("alter publication laketail_" + follower.lakeId + " set (publish = 'insert')");

    assertFails(follower::audit, "SOURCE_UNAVAILABLE", "edited");
    assertThat(follower.start().audit()).containsOnlyKeys("items");
    database.execute("truncate items");
    assertThat(follower.drain()).containsExactly("t items");
  }

  @Test
  void aSecondReaderAndAnotherDatabaseAreRefused() {
    Follower follower = follow(ITEMS);
    PostgresSource second = closing(Sources.open(database.url(), null));
    PostgresSource elsewhere =
        closing(Sources.open(closing(database.server().createDatabase()).url(), null));

    assertFails(
        () -> second.attach(follower.lakeId, List.of(), null, Map.of()),
        "SOURCE_UNAVAILABLE",
        "in use");
    assertFails(
        () -> second.stream(follower.lakeId, follower.position), "SOURCE_UNAVAILABLE", "Stop");
    assertFails(() -> second.teardown(follower.lakeId), "SOURCE_UNAVAILABLE", "in use");
    assertFails(
        () -> elsewhere.attach(follower.lakeId, List.of(), null, Map.of()),
        "SETUP",
        "another database");
    database.execute("insert into items values (1)");
    assertThat(follower.drain()).containsExactly("c items (1)");
  }

  @Test
  void aBlockedSlotNamesTheBlockerAndLeavesNothing() throws SQLException {
    database.execute(ITEMS);
    Connection blocker = begin("insert into items values (1)");
    Follower follower = closing(new Follower(Sources.impatient(database.url())));

    int pid = blocker.unwrap(PGConnection.class).getBackendPID();
    assertFails(follower::attach, "SOURCE_UNAVAILABLE", "process " + pid + " (role postgres");
    assertThat(slots()).isEqualTo("0");
    blocker.commit();
    assertThat(follower.start().copy("items")).containsExactly("(1)");
  }

  @Test
  void aKilledConnectionResumesWithNothingLost() {
    Follower follower = follow(ITEMS);
    long beyond = follower.source.headOrder() + (1L << 40);
    String kill =
        "select pg_terminate_backend(pid) from pg_stat_activity"
            + " where application_name = 'laketail' and datname = current_database()";
    Await.until("laketail's sessions have ended", () -> database.rows(kill).isEmpty());
    database.execute("insert into items values (1)");

    assertFails(() -> follower.drainTo(beyond), "SOURCE_UNAVAILABLE", "connection");
    assertThat(follower.attach()).isNull();
    assertThat(follower.drain()).containsExactly("c items (1)");
  }

  @Test
  void tablesNoLongerFollowedLeaveThePublication() {
    Follower follower = follow(ITEMS, "create table other (id int primary key)");
    follower.stop();

    follower.source.attach(follower.lakeId, List.of(table("items")), follower.position, Map.of());
    assertThat(database.rows("select tablename from pg_publication_tables"))
        .containsExactly(List.of("items"));
    assertThat(follower.audit()).containsOnlyKeys("other");
  }

  @Test
  void teardownRemovesWhatRetentionReports() {
    Follower follower = follow(ITEMS);
    follower.stop();
    database.execute("insert into items select generate_series(1, 1000)");
    String name = "laketail_" + follower.lakeId;

    Retention held = follower.source.retention(follower.lakeId, null);
    assertThat(held.reading()).isFalse();
    assertThat(held.lagBytes()).isBetween(50_000L, held.heldBytes());
    assertThat(held.notice()).contains(name, "no cap");
    assertThat(follower.source.teardown(follower.lakeId))
        .containsExactly(
            "replication slot " + name, "publication " + name, "publication " + name + "_inserts");
    assertThat(follower.source.retention(follower.lakeId, null)).isNull();
    assertThat(follower.source.teardown(follower.lakeId)).isEmpty();
  }
}
