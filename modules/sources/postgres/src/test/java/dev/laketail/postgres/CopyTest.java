package dev.laketail.postgres;

import static dev.laketail.postgres.Sources.table;
import static dev.laketail.testkit.Refusals.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.RowBuilder;
import dev.laketail.core.Values;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.Follower;
import dev.laketail.testkit.Follower.Rows;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CopyTest extends OnEachVersion {
  private static final String ITEMS = "create table items (id int primary key, v text)";

  @Test
  void chunksHoldEachUnchangedRowOnce() {
    Follower follower =
        follow(
            "create table wide (id int primary key) with (fillfactor = 10)",
            "insert into wide select generate_series(1, 60000)");
    List<SourceColumn> columns = follower.describe("wide").columns();
    List<String> chunks = follower.source.planCopy(table("wide"));
    database.execute("insert into wide select generate_series(60001, 61000)");

    Rows rows = new Rows(columns);
    long before = Values.micros(Instant.now());
    chunks.forEach(chunk -> follower.source.copyChunk(table("wide"), columns, chunk, rows));
    assertThat(chunks).hasSize(3);
    assertThat(rows.texts)
        .isEqualTo(IntStream.rangeClosed(1, 61000).mapToObj(i -> "(" + i + ")").toList());
    assertThat(rows.stamp.order()).isZero();
    assertThat(rows.stamp.micros()).isBetween(before, Values.micros(Instant.now()));
  }

  @Test
  void aTableWithoutPartitionsHasOneEmptyChunkAndItsCopyLeavesNoSlot() {
    Follower follower = follow("create table bare (id int) partition by list (id)");

    assertThat(follower.source.planCopy(table("bare"))).hasSize(1);
    assertThat(follower.copy("bare")).isEmpty();
    assertThat(follower.copyExactly("bare").texts).isEmpty();
    assertThat(slots()).isEqualTo("1");
  }

  @Test
  void aRewriteOutdatesThePlanAndAnotherTypeStopsTheTable() {
    Follower follower = follow(ITEMS, "insert into items values (1, 'a')");
    List<SourceColumn> columns = follower.describe("items").columns();
    String chunk = follower.source.planCopy(table("items")).get(0);
    Runnable copy =
        () -> follower.source.copyChunk(table("items"), columns, chunk, new Rows(columns));

    database.execute("vacuum full items");
    assertFails(copy::run, "COPY_OUTDATED", "public.items");
    database.execute("alter table items alter id type bigint");
    assertFails(copy::run, "TABLE", "column id");
    database.execute("drop table items");
    assertFails(copy::run, "TABLE", "public.items");
  }

  @Test
  void aChunkNeedsOnlyItsOwnPartitionAndNoticesItsRewrite() throws SQLException {
    Follower follower =
        follow(
            "create table p (id int) partition by range (id)",
            "create table low partition of p for values from (0) to (10) partition by list (id)",
            "create table one partition of low default; create table rest partition of p default",
            "insert into p values (1), (20)");
    List<SourceColumn> columns = follower.describe("p").columns();
    List<String> chunks = follower.source.planCopy(table("p"));
    Connection rewrite = begin("truncate rest");

    Rows rows = new Rows(columns);
    follower.source.copyChunk(table("p"), columns, chunks.get(0), rows);
    CompletableFuture<String> overtaken =
        CompletableFuture.supplyAsync(
            () ->
                assertFails(
                    () -> follower.source.copyChunk(table("p"), columns, chunks.get(1), rows),
                    "COPY_OUTDATED",
                    "public.p"));
    awaitLockWait("relation");
    rewrite.commit();
    overtaken.join();
    assertThat(rows.texts).containsExactly("(1)");
  }

  @Test
  void aPlanWaitsForEarlierWritersOnly() throws Exception {
    Follower follower = follow(ITEMS);
    Connection earlier = begin("insert into items values (1, 'a')");
    CompletableFuture<List<String>> copy =
        CompletableFuture.supplyAsync(() -> follower.copy("items"));
    awaitQuery("%from pg_locks l%");
    begin("insert into items values (2, 'b')");
    assertThat(copy).isNotDone();

    earlier.commit();
    assertThat(copy.get()).containsExactly("(1,a)");
  }

  @Test
  void closingTheSourceEndsAWait() throws SQLException {
    Follower follower = follow(ITEMS);
    begin("insert into items values (1, 'a')");
    CompletableFuture<Void> plan =
        CompletableFuture.runAsync(
            () -> assertFails(() -> follower.copy("items"), "SOURCE_UNAVAILABLE", "connection"));
    awaitQuery("%from pg_locks l%");

    follower.source.close();
    plan.join();
  }

  @Test
  void aLockedTableHoldsUpItsCopyAndNothingElse() throws SQLException {
    Follower follower = follow(ITEMS);
    List<SourceColumn> columns = follower.describe("items").columns();
    String chunk = follower.source.planCopy(table("items")).get(0);
    begin("lock table items");

    assertThat(follower.survey().tables()).hasSize(1);
    assertThat(follower.audit()).isEmpty();
    assertFails(
        () -> follower.source.copyChunk(table("items"), columns, chunk, new Rows(columns)),
        "SOURCE_UNAVAILABLE",
        "lock");
  }

  @Test
  void anExactCopyStartsAgainIfTheTableIsRewrittenUnderItsSnapshot() throws Exception {
    Follower follower = follow("create table t (n int); insert into t values (1)");
    // This lock takes no transaction id, so the snapshot is exported while it is held.
    Connection reader = begin("lock table t in access share mode");
    Connection blocker = begin("select pg_current_xact_id()");
    CompletableFuture<Rows> copy = CompletableFuture.supplyAsync(() -> follower.copyExactly("t"));
    awaitLockWait("transactionid");
    Connection second = begin("select pg_current_xact_id()");
    String firstWait = waitedFor();
    blocker.commit();
    Await.until(
        "the slot waits again", () -> waitedFor() != null && !waitedFor().equals(firstWait));
    // A transaction that begins in the slot's last phase is not waited for.
    Sql.execute(reader, "alter table t alter n type int using n + 1");
    second.commit();
    awaitLockWait("relation");
    reader.commit();

    assertThat(copy.get().texts).containsExactly("(2)");
  }

  @Test
  void keysFindTheirRowsWhateverTheyContain() {
    Follower follower =
        follow(
            "create table t (a text, b int, v int) partition by hash (b)",
            "create table t0 partition of t for values with (modulus 2, remainder 0)",
            "create table t1 partition of t for values with (modulus 2, remainder 1)",
            "insert into t select 'o''\\?' || g, g, -g from generate_series(1, 1300) g",
            "insert into t values (null, 0, 0)");
    List<SourceColumn> columns = follower.describe("t").columns();
    List<byte[]> keys = new ArrayList<>();
    List<String> expected = new ArrayList<>(List.of("(null,0,0)"));
    keys.add(new RowBuilder().addNull().addLong(0).build());
    for (int i = 101; i <= 1400; i++) {
      keys.add(new RowBuilder().addString("o'\\?" + i).addLong(i).build());
      if (i <= 1300) {
        expected.add("(o'\\?%d,%d,%d)".formatted(i, i, -i));
      }
    }
    keys.add(keys.get(1));

    Rows rows = new Rows(columns);
    follower.source.copyKeys(table("t"), columns, columns.subList(0, 2), keys, rows);
    assertThat(rows.texts).containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void aKeyMayHaveAnExtensionsType() {
    Follower follower =
        follow(
            "create extension ltree; create table t (path ltree primary key)",
            "insert into t values ('a.b'), ('a.c')");
    List<SourceColumn> columns = follower.describe("t").columns();

    Rows rows = new Rows(columns);
    List<byte[]> keys = List.of(new RowBuilder().addString("a.c").build());
    follower.source.copyKeys(table("t"), columns, columns, keys, rows);
    assertThat(rows.texts).containsExactly("(a.c)");
  }

  @Test
  void aKeyOfAnExtensionsTypeIsFoundByItsIndex() {
    Follower follower =
        follow(
            "create schema ext; create extension citext schema ext",
            "create domain word as ext.citext; create domain tag as word",
            "create table t (name tag primary key)",
            "insert into t select 'Tag' || g from generate_series(1, 9000) g; analyze t");
    List<SourceColumn> columns = follower.describe("t").columns();

    Rows rows = new Rows(columns);
    List<byte[]> keys = List.of(new RowBuilder().addString("Tag77").build());
    follower.source.copyKeys(table("t"), columns, columns, keys, rows);
    follower.source.close();
    assertThat(rows.texts).containsExactly("(Tag77)");
    String scans = "select idx_scan from pg_stat_user_tables where relname = 't'";
    Await.until("the index scan is counted", () -> "1".equals(database.value(scans)));
  }

  private String waitedFor() {
    return database.value("select transactionid from pg_locks where not granted");
  }

  private void awaitLockWait(String type) {
    String query = "select 1 from pg_locks where not granted and locktype = '" + type + "'";
    Await.until("a wait for a " + type, () -> database.value(query) != null);
  }

  private void awaitQuery(String pattern) {
    String query =
        "select 1 from pg_stat_activity where application_name = 'laketail' and state = 'idle'"
            + " and datname = current_database() and query like '"
            + pattern
            + "'";
    Await.until("laketail runs " + pattern, () -> database.value(query) != null);
  }
}
