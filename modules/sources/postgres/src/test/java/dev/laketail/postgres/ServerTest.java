package dev.laketail.postgres;

import static dev.laketail.testkit.Refusals.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.Problem;
import dev.laketail.core.source.Position;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.Database;
import dev.laketail.testkit.Follower;
import dev.laketail.testkit.PostgresServer;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What happens to a server as a whole; each test has one of its own. */
class ServerTest {
  private static final String ITEMS = "create table items (id int primary key)";

  @Test
  void everySettingThatForbidsReplicationIsReportedAtOnce() {
    try (PostgresServer server =
        PostgresServer.start(
            18,
            "wal_level=replica",
            "max_replication_slots=0",
            "max_wal_senders=0",
            "track_counts=off")) {
      Database database = server.createDatabase();
      database.execute("create table log (n int)");
      try (Follower follower = Sources.followerOf(database)) {
        assertThat(errors(follower))
            .satisfiesExactly(
                level -> assertThat(level).contains("wal_level is replica", "ALTER SYSTEM"),
                slots -> assertThat(slots).contains("max_replication_slots"),
                senders -> assertThat(senders).contains("max_wal_senders"),
                counts -> assertThat(counts).contains("public.log", "track_counts"));
        database.execute("create role rds_replication");
        assertThat(errors(follower).get(0)).contains("rds.logical_replication");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {13, 18})
  void theLogGoesOnAfterACrashOrPromotionAndNotAfterInvalidation(int version) {
    try (PostgresServer server = PostgresServer.start(version, "max_slot_wal_keep_size=64MB")) {
      Database database = server.createDatabase();
      database.execute(ITEMS, "create table log (n int)");
      try (Follower follower = Sources.followerOf(database).start()) {
        database.execute("insert into items values (1)");
        server.crash();
        assertFails(() -> follower.drainTo(Long.MAX_VALUE), "SOURCE_UNAVAILABLE", "connection");
        assertFails(follower::survey, "SOURCE_UNAVAILABLE", "refused");
        server.restart();
        assertThat(follower.attach()).isNull();
        assertThat(follower.drain()).containsExactly("c items (1)");
        assertThat(follower.audit()).isEmpty();

        follower.stop();
        server.writePrivateFile("standby.signal", "");
        server.restart();
        assertFails(follower::survey, "SOURCE_UNAVAILABLE", "connection");
        assertThat(errors(follower)).singleElement().asString().contains("standby");
        database.execute("select pg_promote()", "insert into items values (2)");
        Place beforePromotion = Place.of(follower.position);
        assertThat(follower.attach()).isNull();
        assertThat(follower.drain()).containsExactly("c items (2)");
        assertThat(Place.of(follower.position).epoch()).isZero();

        // A lake that read further on the old timeline has changes that this server never had.
        Position diverged = beforePromotion.at(Place.of(follower.position).lsn()).position();
        follower.position = diverged;
        assertThat(follower.attach()).contains("promoted");
        assertThat(Place.of(follower.position).epoch()).isOne();

        follower.stop();
        for (int id = 10; id < 17; id++) {
          database.execute("insert into items values (" + id + ")", "select pg_switch_wal()");
        }
        database.execute("checkpoint");
        assertThat(follower.attach()).contains("invalidated");
        follower.rejoin();
        database.execute("insert into items values (3)");
        assertThat(follower.drain()).containsExactly("c items (3)");
      }
    }
  }

  @Test
  void aCopyWaitsForCommitsThatAreLoggedButNotYetVisible() throws Exception {
    try (PostgresServer server =
        PostgresServer.start(
            18,
            "max_prepared_transactions=2",
            "synchronous_standby_names=absent",
            "synchronous_commit=local")) {
      Database database = server.createDatabase();
      database.execute(ITEMS);
      try (Follower follower = Sources.followerOf(database).start();
          Connection preparing = database.connect()) {
        CompletableFuture<Void> unseen =
            CompletableFuture.runAsync(
                () ->
                    database.execute(
                        "set synchronous_commit = on", "insert into items values (1)"));
        String waiting = " from pg_stat_activity where wait_event = 'SyncRep'";
        Await.until("the commit waits", () -> database.value("select 1" + waiting) != null);
        assertThat(follower.drain()).containsExactly("c items (1)");
        Sql.execute(preparing, "begin; insert into items values (2)");

        CompletableFuture<List<String>> copy =
            CompletableFuture.supplyAsync(() -> follower.copy("items"));
        awaitAnotherLookAtLocks(database);
        Sql.execute(preparing, "prepare transaction 'p'");
        awaitAnotherLookAtLocks(database);
        database.execute("select pg_cancel_backend(pid)" + waiting);
        unseen.get();
        awaitAnotherLookAtLocks(database);
        database.execute("commit prepared 'p'");
        assertThat(copy.get()).containsExactly("(1)", "(2)");
      }
    }
  }

  @Test
  void aStreamWaitsForAnAlterationThatIsLoggedButNotYetVisible() throws Exception {
    try (PostgresServer server =
        PostgresServer.start(18, "synchronous_standby_names=absent", "synchronous_commit=local")) {
      Database database = server.createDatabase();
      database.execute("create table t (id int primary key, v text)");
      try (Follower follower = Sources.followerOf(database).start()) {
        String migration = "alter table t drop v, add v text; insert into t values (1, 'new')";
        CompletableFuture<Void> unseen =
            CompletableFuture.runAsync(
                () -> database.execute("set synchronous_commit = on", migration));
        String waiting = " from pg_stat_activity where wait_event = 'SyncRep'";
        Await.until("the commit waits", () -> database.value("select 1" + waiting) != null);
        CompletableFuture<List<String>> changes = CompletableFuture.supplyAsync(follower::drain);
        awaitAnotherLookAtLocks(database);
        awaitAnotherLookAtLocks(database);
        database.execute("select pg_cancel_backend(pid)" + waiting);
        unseen.get();

        assertThat(changes.get()).endsWith("c t (1,new)");
        assertThat(follower.definitions.get("t").formerNames()).containsOnlyKeys("id");
      }
    }
  }

  @Test
  void aSilentConnectionIsNoticed() throws Exception {
    try (Database database = PostgresServer.shared().createDatabase();
        Follower follower = new Follower(Sources.impatient(database.url()))) {
      follower.start().drain();
      String sender =
          database.value(
              "select active_pid from pg_replication_slots where database = current_database()");
      new ProcessBuilder("sh", "-c", "kill -STOP " + sender).start().waitFor();
      try {
        assertFails(
            () -> follower.drainTo(Long.MAX_VALUE), "SOURCE_UNAVAILABLE", "nothing has arrived");
      } finally {
        new ProcessBuilder("sh", "-c", "kill -CONT " + sender).start().waitFor();
      }
    }
  }

  private static void awaitAnotherLookAtLocks(Database database) {
    String query =
        "select 1 from pg_stat_activity where application_name = 'laketail'"
            + " and query like '%from pg_locks %' and query_start > '"
            + database.value("select now()")
            + "'";
    Await.until("laketail looks at the locks", () -> database.value(query) != null);
  }

  private static List<String> errors(Follower follower) {
    return follower.survey().problems().stream()
        .filter(Problem::blocks)
        .map(Problem::describe)
        .toList();
  }
}
