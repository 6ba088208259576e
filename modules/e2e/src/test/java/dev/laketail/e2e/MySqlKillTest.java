package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.pipeline.support.LocalFile;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.MySqlDatabase;
import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlVersion;
import dev.laketail.testkit.Programs;
import dev.laketail.testkit.Proxy;
import dev.laketail.testkit.PyIceberg;
import dev.laketail.testkit.Sysbench;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code -Dseed} searches further. */
@ParameterizedClass(name = "{0}")
@MethodSource("servers")
class MySqlKillTest {
  private static final List<String> TABLES = List.of("sbtest1", "sbtest2");

  /** How mysqlbinlog begins a row, up to the id of its first image. */
  private static final Pattern ROW =
      Pattern.compile("### (INSERT|UPDATE|DELETE) .*`(sbtest\\d)`\n### \\w+\n###   @1=(\\d+)");

  private static final Map<String, String> OPS =
      Map.of("INSERT", "c", "UPDATE", "u", "DELETE", "d");

  @Parameter MySqlVersion version;
  @TempDir Path folder;
  private final Random random = new Random(Long.getLong("seed", 1));
  private MySqlDatabase db;
  private String url;
  private Process traffic;

  @AfterEach
  void stopTraffic() {
    if (traffic != null) {
      traffic.destroyForcibly().onExit().join();
    }
  }

  /** These take a minute, so MariaDB runs only when it is asked for. */
  static List<MySqlVersion> servers() {
    return MySqlVersion.chosenOr(MySqlVersion.MYSQL_8_4);
  }

  @Test
  void killsRestartsRotationsAndFailoversUnderSysbenchLoseAndDoubleNothing() throws Exception {
    endure(2);
  }

  @Test
  @Tag("heavy")
  void norDoManyMoreKills() throws Exception {
    endure(Integer.getInteger("kills", 30));
  }

  private void endure(int kills) throws Exception {
    Files.writeString(folder.resolve("laketail.yaml"), "commit_interval: 100ms\n");
    try (MySqlServer first = MySqlServer.startWithGtids(version, "max_binlog_size=1M");
        MySqlServer second = first.startReplica();
        MySqlServer third = second.startReplica();
        Proxy proxy = Proxy.to(first)) {
      db = first.createDatabase();
      url = proxy.url(db);
      Programs.run(sysbench("prepare"));

      startTraffic();
      killRepeatedly(kills, 6); // Soon after the start, so within the first snapshot.
      quieten();
      LaketailProcess.runOnce(folder, url);
      Map<String, List<String>> beforeSnapshotEnded = loggedChanges(first);

      startTraffic();
      killRepeatedly(kills, 40);
      try (LaketailProcess run = new LaketailProcess(folder, "run", url)) {
        run.awaitCommits(10);
        restartUnder(run, first::crash);
        restartUnder(run, first::stop);

        // The lake falls behind, so that the replica has to give it the rest.
        proxy.stall();
        failOver(second);
        proxy.switchTo(second);
        run.awaitCommits(30);
        killWithATableAheadOfTheCheckpoint(run);
      }
      failOver(third);
      url = db.url();
      killRepeatedly(kills / 2, 40);
      quieten();
      LaketailProcess.runOnce(folder, url);

      assertEachChangeOnce(loggedChanges(third), beforeSnapshotEnded);
    }
  }

  /** Each process dies once it has written a random number of metadata files. */
  private void killRepeatedly(int kills, int mostFiles) throws IOException {
    for (int kill = 0; kill < kills; kill++) {
      try (LaketailProcess run = new LaketailProcess(folder, "run", url)) {
        db.execute("FLUSH BINARY LOGS");
        run.awaitCommits(1 + random.nextInt(mostFiles));
      }
      if (kill % 2 == 1) {
        LocalFile.deleteTree(folder.resolve(".laketail"));
      }
    }
  }

  private void restartUnder(LaketailProcess run, Runnable end) throws IOException {
    end.run();
    stopTraffic();
    db.server().restart();
    startTraffic();
    run.awaitCommits(30);
  }

  /** The catalog takes a round's commits to bronze, and refuses its checkpoint. */
  private void killWithATableAheadOfTheCheckpoint(LaketailProcess run) throws SQLException {
    try (Connection catalog =
            DriverManager.getConnection(
                "jdbc:sqlite:" + folder + "/lake/catalog.db?busy_timeout=60000");
        Statement statement = catalog.createStatement()) {
      statement.execute("CREATE TABLE refused (n int)");
      statement.execute(
          """
          CREATE TRIGGER refuse BEFORE UPDATE ON iceberg_tables WHEN new.table_namespace = 'laketail'
          BEGIN INSERT INTO refused VALUES (1); SELECT RAISE(IGNORE); END""");
      Await.until(
          "a checkpoint is refused",
          () -> {
            try (ResultSet refused = statement.executeQuery("SELECT n FROM refused")) {
              return refused.next();
            }
          });
      run.close();
      statement.execute("DROP TRIGGER refuse");
    }
  }

  private void failOver(MySqlServer replica) throws IOException {
    List<String> end = db.server().binlogEnd();
    Await.until("more is written", () -> !db.server().binlogEnd().equals(end));
    quieten();
    replica.catchUpWith(db.server());
    db.server().crash();
    replica.promote();
    db = replica.database(db.name());
    startTraffic();
  }

  private void assertEachChangeOnce(
      Map<String, List<String>> logged, Map<String, List<String>> early) {
    Path lake = folder.resolve("lake");
    for (String table : TABLES) {
      List<String> expected = Scenario.lines(db.canonicalRows(table));
      assertThat(Scenario.lines(PyIceberg.shared().rows(lake, "silver." + table)))
          .isEqualTo(expected);
      assertThat(
              Scenario.lines(
                  PyIceberg.shared()
                      .rowsWhere(lake, "gold." + table + "_history", "_is_current = true")))
          .isEqualTo(expected);

      List<String> bronze =
          PyIceberg.shared()
              .rowsWhere(
                  lake,
                  "bronze." + table,
                  "_origin = 'log'",
                  "_commit_order",
                  "_row_order",
                  "_op",
                  "id")
              .stream()
              .sorted(Scenario.BY_TWO_NUMBERS)
              .map(row -> row.get(2) + row.get(3))
              .toList();
      // Bronze begins somewhere in the first traffic, and from there on is the binlog.
      List<String> all = logged.get(table);
      assertThat(all.size()).isGreaterThan(early.get(table).size());
      assertThat(bronze.size()).isBetween(all.size() - early.get(table).size(), all.size());
      assertThat(bronze).isEqualTo(all.subList(all.size() - bronze.size(), all.size()));
    }
  }

  /** Returns each table's changes as the server's own mysqlbinlog reads them. */
  private static Map<String, List<String>> loggedChanges(MySqlServer server) {
    Map<String, List<String>> changes = new HashMap<>();
    for (List<String> file : server.admin().rows("SHOW BINARY LOGS")) {
      ProcessBuilder reader =
          new ProcessBuilder(
              server.binary("mysqlbinlog").toString(),
              "--no-defaults",
              "--verbose",
              "--base64-output=decode-rows",
              server.dataDirectory().resolve(file.get(0)).toString());
      for (Matcher row = ROW.matcher(Programs.run(reader)); row.find(); ) {
        changes
            .computeIfAbsent(row.group(2), table -> new ArrayList<>())
            .add(OPS.get(row.group(1)) + row.group(3));
      }
    }
    return changes;
  }

  private void startTraffic() throws IOException {
    traffic =
        sysbench("--threads=4", "--rate=150", "--time=0", "run")
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("sysbench.log").toFile())
            .start();
  }

  private void quieten() throws IOException {
    assertThat(traffic.isAlive()).as(Files.readString(folder.resolve("sysbench.log"))).isTrue();
    stopTraffic();
    String sessions =
        "SELECT id FROM information_schema.processlist WHERE command IN ('Prepare', 'Execute', 'Query') AND user = '%s' AND db = '%s'"
            .formatted(MySqlServer.USER, db.name());
    Await.until("sysbench has left", () -> db.server().admin().rows(sessions).isEmpty());
  }

  private ProcessBuilder sysbench(String... arguments) {
    List<String> all = new ArrayList<>(List.of("--tables=" + TABLES.size(), "--table-size=10000"));
    all.addAll(List.of(arguments));
    return Sysbench.writeOnly(db, all.toArray(String[]::new));
  }
}
