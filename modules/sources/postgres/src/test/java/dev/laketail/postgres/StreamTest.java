package dev.laketail.postgres;

import static dev.laketail.testkit.Refusals.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.Stamp;
import dev.laketail.core.Values;
import dev.laketail.core.source.Position;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.Follower;
import dev.laketail.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class StreamTest extends OnEachVersion {
  private static final String ITEMS = "create table items (id int primary key, v text)";
  private static final String[] PARTITIONED = {
    "create table parts (id int primary key, a text, b int) partition by range (id)",
    "create table low partition of parts for values from (0) to (10)",
    "create table high (b int, gone int, a text, id int not null)",
    "alter table high drop gone",
    "alter table parts attach partition high for values from (10) to (20)"
  };

  @Test
  void oldRowsHaveOnlyTheirIdentityAndTheRestUnsent() {
    Follower follower = follow(ITEMS);
    database.execute(
        "insert into items values (1, 'a'), (2, null)",
        "update items set v = '' where id = 1",
        "update items set id = 3 where id = 1",
        "delete from items where id = 2",
        "truncate items");

    assertThat(follower.drain())
        .containsExactly(
            "c items (1,a)",
            "c items (2,null)",
            "u items (1,)",
            "u items (1,?) (3,)",
            "d items (2,?)",
            "t items");
  }

  @Test
  void stampsHaveTheCommitTimeAndTransactionId() {
    Follower follower = follow(ITEMS);
    long before = Values.micros(Instant.now());
    database.execute("insert into items values (1, 'a')");
    follower.drain();

    Stamp stamp = follower.transactions.get(0);
    assertThat(stamp.micros()).isBetween(before, Values.micros(Instant.now()));
    assertThat(stamp.position())
        .isEqualTo(
            "lsn=%s xid=%s",
            Place.format(stamp.order() - 1), database.value("select xmin from items"));
  }

  @Test
  void unchangedExternalValuesAreUnsent() {
    Follower follower =
        follow(
            "create table big (k text primary key, n int, body text)",
            "alter table big alter k set storage external, alter body set storage external",
            "insert into big values ('k', 0, repeat('b', 9000))");
    database.execute(
        "update big set n = 1",
        "alter table big replica identity full",
        "update big set n = 2",
        "alter table big replica identity default",
        "update big set k = repeat('k', 2400), body = null",
        "update big set n = 3");

    String key = "k".repeat(2400);
    assertThat(follower.drain())
        .containsExactly(
            "u big (k,1,?)",
            "u big (k,1," + "b".repeat(9000) + ") (k,2,?)",
            "u big (k,?,?) (" + key + ",2,null)",
            "u big (" + key + ",?,?) (?,3,null)");
  }

  @Test
  void theSlotMovesOnlyWhenAcknowledged() {
    Follower follower = follow(ITEMS);
    Position start = follower.position;
    database.execute("insert into items values (1, 'a')", "select pg_switch_wal()");
    follower.drain();
    follower.stop();
    assertThat(confirmed(follower)).isEqualTo(Place.of(start).lsn());

    follower.position = start;
    assertThat(follower.attach()).isNull();
    assertThat(follower.drain()).containsExactly("c items (1,a)");
    follower.stream.acknowledge(follower.position);
    follower.stop();
    assertThat(confirmed(follower)).isEqualTo(Place.of(follower.position).lsn());
  }

  @Test
  void anIdleSlotFollowsWritesToOtherDatabases() {
    Follower follower = follow(ITEMS);
    long start = follower.position.order();
    closing(database.server().createDatabase())
        .execute("create table noise as select generate_series(1, 50000)");

    assertThat(follower.drain()).isEmpty();
    assertThat(follower.transactions).isEmpty();
    assertThat(follower.position.order() - start).isGreaterThan(1_000_000);
    follower.stream.acknowledge(follower.position);
    Await.until("the slot moves", () -> confirmed(follower) == Place.of(follower.position).lsn());
    assertThat(follower.source.retention(follower.lakeId, null).reading()).isTrue();
  }

  @Test
  void theHeadCoversAsynchronousCommitsAndPassesOpenTransactions() throws SQLException {
    Follower follower = follow(ITEMS);
    Connection session = closing(database.connect());
    Sql.execute(session, "set synchronous_commit = off; insert into items values (1, 'a')");
    assertThat(follower.drain()).containsExactly("c items (1,a)");

    Connection open = begin("insert into items select g, 'b' from generate_series(2, 501) g");
    long head = follower.source.headOrder();
    assertThat(follower.drainTo(head)).isEmpty();
    open.commit();
    assertThat(follower.drain()).hasSize(500);
    assertThat(follower.transactions.get(1).order()).isGreaterThan(head);
  }

  @Test
  void theHeadIsReachedAtTheStartOfASegment() {
    Follower follower = follow(ITEMS);
    database.execute("insert into items values (1, 'a')", "select pg_switch_wal()");

    assertThat(follower.drain()).containsExactly("c items (1,a)");
    assertThat(ServerLog.recordEnd((16 << 20) + 40, 8192, 16 << 20)).isEqualTo(16 << 20);
    assertThat(ServerLog.recordEnd(8192 + 24, 8192, 16 << 20)).isEqualTo(8192);
    assertThat(ServerLog.recordEnd(8192 + 40, 8192, 16 << 20)).isEqualTo(8192 + 40);
  }

  @Test
  void rolledBackWorkNeverShows() {
    Follower follower =
        follow(
            ITEMS, "alter database " + database.name() + " set logical_decoding_work_mem = '64kB'");
    follower.stop();
    database.execute(
        "begin; insert into items select generate_series(1, 4000); savepoint s;"
            + "insert into items select generate_series(4001, 8000); rollback to s; commit",
        "begin; savepoint s; insert into items values (0); release s;"
            + "insert into items select generate_series(10001, 18000); rollback",
        "insert into items values (9001)");

    assertThat(follower.start().drain()).hasSize(4001).endsWith("c items (9001,null)");
  }

  @Test
  void aReaderThatDoesNotPollKeepsItsConnection() {
    Follower follower =
        follow(ITEMS, "alter database " + database.name() + " set wal_sender_timeout = '2s'");
    database.execute(
        "insert into items select g, repeat('p', 300) from generate_series(1, 50000) g");
    String since = database.value("select now()");
    Await.until(
        "the timeout has passed",
        () -> database.value("select now() > timestamptz '" + since + "' + '3s'").equals("t"));

    assertThat(follower.drain()).hasSize(50_000);
  }

  @Test
  void publishingNeverBreaksTheApplicationsUpdates() {
    List<String> tables = List.of("keyless", "deferred", "nothing", "mixed");
    Follower follower =
        follow(
            "create table keyless (id int)",
            "create table deferred (id int primary key deferrable)",
            "create table nothing (id int primary key); alter table nothing replica identity nothing",
            "create table mixed (id int) partition by list (id)",
            "alter table mixed replica identity full",
            "create table one partition of mixed for values in (1)",
            "alter table one replica identity full");
    database.execute("create table rest partition of mixed default");

    for (String table : tables) {
      database.execute(
          "insert into " + table + " values (2)",
          "update " + table + " set id = 3",
          "delete from " + table);
      assertThat(follower.drain()).containsExactly("c " + table + " (2)");
      assertThat(follower.describe(table).identity()).isEmpty();
    }
    database.execute("insert into mixed values (1)", "delete from mixed");
    assertThat(follower.drain()).containsExactly("c mixed (1)", "d mixed (1)");
    assertThat(follower.describe("deferred").key()).containsExactly("id");
  }

  @Test
  void rowsAreNamedByTheReplicaIdentity() {
    Follower follower =
        follow(
            "create table whole (a int, b text); alter table whole replica identity full",
            "create table indexed (id int primary key, code text not null, note text)",
            "create unique index by_code on indexed (code) include (note)",
            "alter table indexed replica identity using index by_code",
            "insert into whole values (1, null); insert into indexed values (1, 'x', 'n')");
    database.execute("update whole set a = 2", "delete from indexed");

    assertThat(follower.drain()).containsExactly("u whole (1,null) (2,null)", "d indexed (?,x,?)");
    assertThat(follower.describe("indexed").key()).containsExactly("id");
    assertThat(follower.describe("indexed").identity()).containsExactly("code");
  }

  @Test
  void changesUnderAPassingIdentityComeWithThatIdentity() {
    Follower follower =
        follow(
            "create table t (id int primary key, code int not null constraint code unique)",
            "insert into t values (1, 7)");
    database.execute(
        "alter table t replica identity using index code",
        "delete from t",
        "alter table t replica identity default");

    assertThat(follower.drain()).containsExactly("d t (?,7)");
    assertThat(follower.definitions.get("t").table().identity()).containsExactly("code");
    assertThat(follower.audit().get("t").definition().table().identity()).containsExactly("id");
  }

  @Test
  void partitionsAreToldAsTheirRootInItsColumnOrder() {
    Follower follower = follow(PARTITIONED);
    database.execute(
        "insert into parts values (1, 'x', 5)",
        "update parts set id = 11",
        "create table later partition of parts default",
        "insert into parts values (30, 'y', 6)",
        "delete from parts where id = 11");

    assertThat(follower.drain())
        .containsExactly(
            "c parts (1,x,5)",
            "d parts (1,?,?)",
            "c parts (11,x,5)",
            "c parts (30,y,6)",
            "d parts (11,?,?)");
    assertThat(follower.survey().tables()).hasSize(1);
  }

  @Test
  void truncatingSomePartitionsIsAGapAndAllOfThemOneTruncate() {
    Follower follower = follow(PARTITIONED);
    database.execute("truncate parts", "truncate low");

    assertThat(follower.drain())
        .containsExactly(
            "t parts", "gap Some but not all partitions of public.parts were truncated.");
  }

  @Test
  void inheritingTablesAreSeparate() {
    Follower follower = follow(ITEMS, "create table kid () inherits (items)");
    database.execute(
        "insert into items values (1, 'a'); insert into kid values (2, 'b')",
        "update items set v = 'c'");

    assertThat(follower.drain()).containsExactly("c items (1,a)", "c kid (2,b)", "u items (1,c)");
    assertThat(follower.copy("items")).containsExactly("(1,c)");
    database.execute("truncate items");
    assertThat(follower.drain()).containsExactlyInAnyOrder("t items", "t kid");
  }

  @Test
  void oldChangesKeepTheirColumnsAfterTypesAndTablesAreDropped() {
    Follower follower = follow(ITEMS, "create table brief (id int primary key)");
    follower.stop();
    database.execute(
        "create type mood as enum ('fine'); alter table items add m mood",
        "insert into items values (1, 'a', 'fine'); insert into brief values (5)",
        "drop type mood cascade; drop table brief",
        "insert into items values (2, 'b')");

    Follower restarted = closing(Sources.followerOf(database));
    follower.signatures.forEach((table, signature) -> restarted.signed(table, signature, null));
    restarted.position = follower.position;
    restarted.stream = restarted.source.stream(follower.lakeId, follower.position);
    assertThat(restarted.drainTo(follower.source.headOrder()))
        .containsExactly("c items (1,a,fine)", "c brief (5)", "c items (2,b)");
  }

  @Test
  void aTableRenamedAndBackLosesNothing() {
    Follower follower = follow(ITEMS);
    database.execute("alter table items rename to away", "insert into away values (1, 'a')");
    assertThat(follower.drain()).containsExactly("c items (1,a)");
    database.execute("alter table away rename to items");
    assertThat(follower.audit()).isEmpty();
  }

  @Test
  void textThatIsNotUtf8StopsOnlyItsTable() {
    database =
        closing(
            ((PostgresServer) database.server())
                .createDatabase("encoding 'SQL_ASCII' template template0"));
    Follower follower = follow(ITEMS);
    database.execute(
        "insert into items values (1, convert_from('\\xe9', 'SQL_ASCII'))",
        "insert into items values (2, 'é')");

    assertThat(follower.drain())
        .containsExactly(
            "gap A row of public.items holds text that is not UTF-8.", "c items (2,é)");
    assertThat(follower.survey().problems()).anyMatch(p -> p.message().contains("SQL_ASCII"));
    assertFails(() -> follower.copy("items"), "TABLE", "not valid");
  }

  private long confirmed(Follower follower) {
    return Place.parse(
        database.value(
            "select confirmed_flush_lsn from pg_replication_slots where slot_name = 'laketail_"
                + follower.lakeId
                + "'"));
  }
}
