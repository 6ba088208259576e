package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.Await;
import dev.laketail.testkit.Database;
import dev.laketail.testkit.Engine;
import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlVersion;
import dev.laketail.testkit.Proxy;
import dev.laketail.testkit.PyIceberg;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Work that is larger than the heap of 512 MB. */
@ParameterizedClass(name = "{0}")
@MethodSource("servers")
class MySqlHeapTest {
  @Parameter Engine.MySql engine;
  @TempDir Path folder;

  /** These take a minute, so MariaDB runs only when it is asked for. */
  static List<Engine.MySql> servers() {
    return MySqlVersion.chosenOr(MySqlVersion.MYSQL_8_4).stream()
        .map(version -> new Engine.MySql(version, false))
        .toList();
  }

  @Test
  void valuesOf100MegabytesPassEveryPath() throws Exception {
    try (MySqlServer server = engine.start()) {
      Database db = server.createDatabase();
      db.execute("SET GLOBAL group_concat_max_len = 1 << 24");
      db.execute(
          "CREATE TABLE files (id int PRIMARY KEY, version int, body longtext, data longblob)",
          "INSERT INTO files VALUES (1, 0, %s, NULL)".formatted(large(1)),
          "INSERT INTO files SELECT 3, 0, left(body, 40 << 20), NULL FROM files");
      LaketailProcess.runOnce(folder, db.url());
      db.execute(
          "INSERT INTO files VALUES (2, 0, NULL, %s)".formatted(large(2)),
          // An update is one event with both of its rows.
          "UPDATE files SET version = 1 WHERE id = 3");
      LaketailProcess.runOnce(folder, db.url());

      String digests = "SELECT concat(id, ':', version, ':', sha%s) FROM %s ORDER BY id";
      assertThat(query(digests.formatted("256(coalesce(encode(body), data))", "silver.files")))
          .isEqualTo(
              db.rows(digests.formatted("2(coalesce(CAST(body AS BINARY), data), 256)", "files")));
    }
  }

  @Test
  void aTransactionLargerThanTheHeapArrivesOnce() throws Exception {
    try (MySqlServer server = engine.start()) {
      Database db = server.createDatabase();
      db.execute("CREATE TABLE readings (id bigint PRIMARY KEY, note text)");
      LaketailProcess.runOnce(folder, db.url());
      db.execute(
          // On MySQL the whole transaction is then one event.
          engine.isMariaDb() ? "BEGIN" : "SET binlog_transaction_compression = ON; BEGIN",
          "INSERT INTO readings SELECT g, rpad(g, 3000, concat('-', g)) FROM "
              + engine.numbers(200_000),
          "UPDATE readings SET note = 'first' WHERE id = 1",
          "DELETE FROM readings WHERE id = 2",
          "COMMIT");
      LaketailProcess.runOnce(folder, db.url());

      Path lake = folder.resolve("lake");
      assertThat(PyIceberg.shared().checksum(lake, "silver.readings"))
          .isEqualTo(db.checksum("readings"));
      assertThat(PyIceberg.shared().rows(lake, "bronze.readings", "_op")).hasSize(200_002);
    }
  }

  /** Offsets in the binlog's events have 32 bits. This takes about 20 GB of disk. */
  @Tag("heavy")
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBinlogFileOverFourGibibytesLosesAndDoublesNothing(boolean gtids) throws Exception {
    try (MySqlServer server =
        gtids ? MySqlServer.startWithGtids(engine.version()) : engine.start()) {
      Database db = server.createDatabase();
      db.execute("CREATE TABLE scans (id int PRIMARY KEY, data longblob)");
      LaketailProcess.runOnce(folder, db.url());
      db.execute("INSERT INTO scans SELECT g, repeat('z', 20000000) FROM " + engine.numbers(230));
      assertThat(db.rows("SHOW BINARY LOGS"))
          .anyMatch(file -> Long.parseLong(file.get(1)) > 1L << 32);
      try (Proxy proxy = Proxy.to(server)) {
        proxy.cutAfter(1L << 32);
        try (LaketailProcess run = new LaketailProcess(folder, "run", proxy.url(db))) {
          Await.until("the transaction is nearly read", () -> proxy.cuts() == 1);
          run.assertAlive();
        }
      }
      LaketailProcess.runOnce(folder, db.url());
      db.execute("INSERT INTO scans VALUES (999, 'end')");
      LaketailProcess.runOnce(folder, db.url());

      Path lake = folder.resolve("lake");
      for (String table : List.of("bronze.scans", "silver.scans", "gold.scans_history")) {
        assertThat(PyIceberg.shared().checksum(lake, table, "id"))
            .isEqualTo(db.checksum("scans", "id"));
      }
      assertThat(query("SELECT sum(octet_length(data)) FROM silver.scans"))
          .containsExactly(List.of("4600000003"));
    }
  }

  private List<List<String>> query(String sql) throws Exception {
    try (LaketailProcess process = new LaketailProcess(folder, "sql", "--format=csv", sql)) {
      assertThat(process.awaitExit()).as(process.output()).isZero();
      return process.output().lines().skip(1).map(List::of).toList();
    }
  }

  /** 100 MiB of hex digits, which repeat too rarely for any compression to notice. */
  private String large(int seed) {
    return "(SELECT repeat(group_concat(sha2(concat(%d, g), 512) SEPARATOR ''), 10) FROM %s)"
        .formatted(seed, engine.numbers(81_920));
  }
}
