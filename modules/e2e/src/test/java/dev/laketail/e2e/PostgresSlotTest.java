package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.Await;
import dev.laketail.testkit.Database;
import dev.laketail.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The slot moves only after the lake has stored, and keeps moving whatever the server does. */
class PostgresSlotTest {
  @AutoClose
  private static final PostgresServer SERVER =
      PostgresServer.start(PostgresServer.newestVersion(), "wal_sender_timeout=2s");

  @AutoClose private final Scenario shop = new Scenario(SERVER);

  @Test
  void aBlockedLakeAcknowledgesNothingAndOutlastsTheSendersTimeout() throws SQLException {
    shop.sql("CREATE TABLE bulk (id int PRIMARY KEY, pad text)");
    shop.start();
    shop.awaitMirrored("bulk");
    String sender = shop.slot("active_pid");
    try (Connection catalog =
            DriverManager.getConnection("jdbc:sqlite:" + shop.lake().resolve("catalog.db"));
        Statement lock = catalog.createStatement()) {
      lock.execute("BEGIN IMMEDIATE");
      shop.sql("INSERT INTO bulk SELECT g, repeat('p', 300) FROM generate_series(1, 50000) g");
      String written = shop.database().value("SELECT pg_current_wal_lsn()");
      String outlasted =
          "SELECT reply_time > timestamptz '%s' + '3 s' FROM pg_stat_replication WHERE pid = %s"
              .formatted(shop.database().value("SELECT now()"), sender);
      Await.until("the timeout has passed", () -> !"f".equals(shop.database().value(outlasted)));
      assertThat(shop.slot("confirmed_flush_lsn < '" + written + "'")).isEqualTo("t");
    }
    Await.until("the rows arrive", () -> shop.status("bulk").rows() > 0);

    assertThat(shop.status("bulk").rows()).isEqualTo(50000);
    assertThat(shop.status("bulk").changes()).isEqualTo(50000);
    assertThat(shop.slot("active_pid")).isEqualTo(sender);
  }

  @Test
  void anIdleSlotFollowsOtherDatabasesAndTheNextRunSeesNoGap() {
    shop.sql("CREATE TABLE quiet (id int PRIMARY KEY)");
    shop.start();
    shop.awaitMirrored("quiet");
    try (Database other = SERVER.createDatabase()) {
      String before = other.value("SELECT pg_current_wal_lsn()");
      other.execute("CREATE TABLE noise AS SELECT repeat('n', 400) FROM generate_series(1, 30000)");
      Await.until(
          "the slot has moved on",
          () -> shop.slot("confirmed_flush_lsn - '" + before + "' > 10e6").equals("t"));
    }
    shop.stop();
    shop.sql("INSERT INTO quiet VALUES (1)");
    shop.runOnce();
    shop.assertMirrored("quiet");
  }

  @Test
  void aRunOutlivesCutConnectionsRestartsAndCrashes() {
    shop.sql("CREATE TABLE parts (id serial PRIMARY KEY)");
    shop.start();
    shop.awaitMirrored("parts");
    Runnable cut =
        () ->
            shop.sql(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name LIKE 'laketail%'");
    Runnable crash =
        () -> {
          SERVER.crash();
          SERVER.restart();
        };
    for (Runnable trouble : List.of(cut, SERVER::restart, crash)) {
      shop.sql("INSERT INTO parts DEFAULT VALUES");
      trouble.run();
      shop.sql("INSERT INTO parts DEFAULT VALUES");
      shop.awaitMirrored("parts");
    }
    assertThat(shop.bronze("parts", "_op")).hasSize(6).containsOnly("c");
  }

  @Test
  void aCommitThatIsLoggedAndNotYetVisibleIsInTheSnapshot() {
    shop.runOnce();
    shop.sql("CREATE TABLE gauges (id int PRIMARY KEY, v int); INSERT INTO gauges VALUES (1, 0)");
    shop.sql("ALTER SYSTEM SET synchronous_standby_names = 'absent'");
    SERVER.restart();
    CompletableFuture<Void> update =
        CompletableFuture.runAsync(() -> shop.sql("UPDATE gauges SET v = 1"));
    try {
      awaitSession("wait_event = 'SyncRep'");
      shop.startOnce();
      awaitSession("application_name LIKE 'laketail%' AND query LIKE '%pg_locks%'");
    } finally {
      shop.sql("ALTER SYSTEM RESET synchronous_standby_names", "SELECT pg_reload_conf()");
    }
    update.join();
    shop.awaitEnd();
    assertThat(shop.rows("silver.gauges")).containsExactly("1|1");
  }

  private void awaitSession(String condition) {
    Await.until(
        condition,
        () -> !shop.database().rows("SELECT FROM pg_stat_activity WHERE " + condition).isEmpty());
  }
}
