package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.pipeline.support.LocalFile;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.Database;
import dev.laketail.testkit.PostgresServer;
import dev.laketail.testkit.Programs;
import dev.laketail.testkit.PyIceberg;
import dev.laketail.testkit.Spark;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code -Dkills=100} and {@code -Dseed} search further. */
class PostgresKillTest {
  private static final List<String> UPDATED =
      List.of("pgbench_accounts", "pgbench_tellers", "pgbench_branches");

  private static final String BROKEN_CHAINS =
      """
      select * from (
        select _valid_to, _is_current,
               lead(_valid_from) over (partition by tid order by _commit_order) as next_from
        from gold.pgbench_tellers_history)
      where not _valid_to <=> next_from or _is_current != (next_from is null)
      """;

  @TempDir Path folder;
  private final Random random = new Random(Long.getLong("seed", 1));

  @Test
  void killsAndALostCacheUnderPgbenchLoseAndDoubleNothing() throws Exception {
    try (Database db = PostgresServer.shared().createDatabase()) {
      Programs.run(pgbench(db, "--initialize", "--scale=2"));
      Files.writeString(folder.resolve("laketail.yaml"), "commit_interval: 100ms\n");
      Path lake = folder.resolve("lake");

      killRepeatedly(db, 5, 8); // Soon after the start, so within the first snapshot.
      long transactionsBefore = count(db, "true");
      long changingBefore = count(db, "delta <> 0");
      List<Long> changesBefore = sizes(lake, "bronze.%s");
      List<Long> versionsBefore = sizes(lake, "gold.%s_history");
      killRepeatedly(db, Integer.getInteger("kills", 6), 60);

      long transactions = count(db, "true") - transactionsBefore;
      long changing = count(db, "delta <> 0") - changingBefore;
      assertThat(transactions).isPositive();
      assertThat(sizes(lake, "bronze.%s"))
          .isEqualTo(changesBefore.stream().map(size -> size + transactions).toList());
      assertThat(sizes(lake, "gold.%s_history"))
          .isEqualTo(versionsBefore.stream().map(size -> size + changing).toList());
      for (String table : Stream.concat(UPDATED.stream(), Stream.of("pgbench_history")).toList()) {
        assertThat(PyIceberg.shared().checksum(lake, "silver." + table))
            .isEqualTo(db.checksum(table));
        assertThat(Spark.shared().checksum(lake, "silver." + table)).isEqualTo(db.checksum(table));
      }
      assertThat(Spark.shared().sql(lake, BROKEN_CHAINS)).isEmpty();
    }
  }

  /** Each process dies once it has written a random number of metadata files. */
  private void killRepeatedly(Database db, int kills, int mostFiles) throws Exception {
    Process traffic = pgbench(db, "--no-vacuum", "--client=4", "--rate=600", "--time=3600").start();
    try {
      for (int kill = 0; kill < kills; kill++) {
        try (LaketailProcess run = new LaketailProcess(folder, "run", db.url())) {
          run.awaitCommits(1 + random.nextInt(mostFiles));
        }
        if (kill % 3 == 2) {
          LocalFile.deleteTree(folder.resolve(".laketail"));
        }
      }
    } finally {
      traffic.destroy();
      traffic.waitFor();
    }
    String clients = "select pid from pg_stat_activity where application_name = 'pgbench'";
    Await.until("pgbench has left", () -> db.rows(clients).isEmpty());
    LaketailProcess.runOnce(folder, db.url());
  }

  private static List<Long> sizes(Path lake, String table) {
    return UPDATED.stream()
        .map(name -> Spark.shared().sql(lake, "select count(*) from " + table.formatted(name)))
        .map(rows -> Long.parseLong(rows.get(0).get(0)))
        .toList();
  }

  private static long count(Database db, String condition) {
    return Long.parseLong(db.value("select count(*) from pgbench_history where " + condition));
  }

  private ProcessBuilder pgbench(Database db, String... options) {
    List<String> command = new ArrayList<>(List.of(db.server().binary("pgbench").toString()));
    command.addAll(List.of(options));
    command.add(db.url());
    return new ProcessBuilder(command);
  }
}
