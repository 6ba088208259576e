package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.pipeline.support.LocalFile;
import dev.laketail.testkit.Database;
import dev.laketail.testkit.PostgresServer;
import dev.laketail.testkit.PyIceberg;
import dev.laketail.testkit.Spark;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Work that is larger than the heap of 512 MB. */
class PostgresHeapTest {
  @TempDir Path folder;

  @Test
  @Tag("heavy")
  void aTransactionOfFiveMillionRowsArrivesInOneCommit() throws Exception {
    try (PostgresServer server =
            PostgresServer.start(
                PostgresServer.newestVersion(), "wal_sender_timeout=5s", "max_wal_size=4GB");
        Database db = server.createDatabase()) {
      db.execute("create table readings (id bigint primary key, note text)");
      LaketailProcess.runOnce(folder, db.url());
      db.execute(
          "begin",
          "insert into readings select g, repeat(g::text, 18) from generate_series(1, 5000001) g",
          "update readings set note = 'first' where id = 1",
          "delete from readings where id = 2",
          "commit");

      LaketailProcess.runOnce(folder, db.url());

      Path lake = folder.resolve("lake");
      assertThat(PyIceberg.shared().checksum(lake, "silver.readings"))
          .isEqualTo(db.checksum("readings"));
      assertThat(
              Spark.shared()
                  .sql(lake, "select count(*), count(_valid_to) from gold.readings_history"))
          .containsExactly(List.of("5000000", "0"));
      assertThat(Spark.shared().sql(lake, "select count(*) from bronze.readings"))
          .containsExactly(List.of("5000003"));
      assertThat(Spark.shared().sql(lake, "select 1 from silver.readings.snapshots")).hasSize(1);
    }
  }

  @Test
  void valuesOf100MegabytesPassEveryPath() throws Exception {
    try (Database db = PostgresServer.shared().createDatabase()) {
      db.execute(
          "create table files (id int primary key, version int, body text, data bytea)",
          "alter table files alter body set storage external, alter data set storage external",
          "insert into files values (1, 0, %s, null)".formatted(text(1)));
      LaketailProcess.runOnce(folder, db.url());
      db.execute(
          "insert into files values (2, 0, null, %s)".formatted(noise(2)),
          "update files set version = 1",
          "update files set body = %s where id = 1".formatted(text(3)),
          "update files set id = 3 where id = 1");
      LaketailProcess.runOnce(folder, db.url());
      assertFilesArrived(db);

      LocalFile.deleteTree(folder.resolve(".laketail"));
      LaketailProcess.runOnce(folder, db.url());
      Files.writeString(folder.resolve("laketail.yaml"), "tables: {files: {partition_by: [id]}}");
      LaketailProcess.runOnce(folder, db.url());
      assertFilesArrived(db);
    }
  }

  @Test
  void manyPartitionsGetOneFileEachAndTooManyPauseTheTable() throws Exception {
    try (Database db = PostgresServer.shared().createDatabase()) {
      db.execute(
          "create table events (id int primary key, note text)",
          "insert into events select g, md5(g::text) from generate_series(1, 400000) g");
      Path settings = folder.resolve("laketail.yaml");
      Files.writeString(settings, "tables: {events: {partition_by: [id]}}");
      try (LaketailProcess run = new LaketailProcess(folder, "run", db.url(), "--once")) {
        assertThat(run.awaitExit()).isEqualTo(3);
        assertThat(run.output()).contains("more than 10000 partitions");
      }

      Files.writeString(settings, "tables: {events: {partition_by: ['bucket(300, id)']}}");
      LaketailProcess.runOnce(folder, db.url());

      Path lake = folder.resolve("lake");
      assertThat(Spark.shared().sql(lake, "select 1 from silver.events.data_files")).hasSize(300);
      assertThat(PyIceberg.shared().checksum(lake, "silver.events"))
          .isEqualTo(db.checksum("events"));
    }
  }

  private void assertFilesArrived(Database db) throws Exception {
    String digests = "select id, version, md5(body), md5(data) from ";
    try (LaketailProcess sql =
        new LaketailProcess(folder, "sql", "--format=csv", digests + "silver.files order by id")) {
      assertThat(sql.awaitExit()).as(sql.output()).isZero();
      assertThat(sql.output().lines().skip(1))
          .containsExactlyElementsOf(
              db
                  .rows(
                      "select format('%s,%s,%s,%s', id, version, md5(body), md5(data)) from files order by id")
                  .stream()
                  .map(row -> row.get(0))
                  .toList());
    }
    assertThat(PyIceberg.shared().rows(folder.resolve("lake"), "gold.files_history", "id"))
        .hasSize(6);
  }

  /** 100 MiB that do not compress. */
  private static String noise(int seed) {
    return "(select string_agg(sha512(int8send(%d0000000 + g::int8)), '') from generate_series(1, 1638400) g)"
        .formatted(seed);
  }

  private static String text(int seed) {
    return "left(encode(%s, 'base64'), 100 << 20)".formatted(noise(seed));
  }
}
