package dev.laketail.bench;

import dev.laketail.testkit.Await;
import dev.laketail.testkit.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** The database that the contenders follow: fills it, changes it and reads its counters. */
final class SourceDatabase {
  /** The peers' publication. laketail makes its own. */
  static final String PUBLICATION = "peers";

  /** Counters reach other sessions late unless they are flushed. */
  private static final String PUBLISH_COUNTERS = "select pg_stat_force_next_flush()";

  private final Database database;
  private final Workload workload;
  private final double scale;

  SourceDatabase(Database database, Workload workload, double scale) {
    this.database = database;
    this.workload = workload;
    this.scale = scale;
  }

  Database database() {
    return database;
  }

  /** Creates the tables and their first rows. */
  Work load() throws IOException {
    database.execute(workload.sql(), "create publication " + PUBLICATION + " for all tables");
    Work work = apply(Phase.SNAPSHOT, "call add_rows(1, %d)".formatted(workload.rows(scale)));
    // Otherwise the first contender would pay for setting hint bits.
    database.execute("vacuum analyze");
    return work;
  }

  Work change() {
    return apply(
        Phase.CHANGES,
        "call run_transactions(%d, %d)"
            .formatted(workload.transactions(scale), workload.rows(scale)));
  }

  /** Writes out dirty pages now, so that the server does not during a timed run. */
  void checkpoint() {
    database.execute("checkpoint");
  }

  /**
   * Or the first contender alone would pay for fetching the log from the disk. Twice, because Linux
   * soon drops pages that were read only once.
   */
  void readLog() {
    String read = "select count(pg_read_binary_file('pg_wal/' || name)) from pg_ls_waldir()";
    database.execute(read, read);
  }

  void createSlot(String name) {
    database.execute("select pg_create_logical_replication_slot('" + name + "', 'pgoutput')");
  }

  List<String> tables() {
    return column("select relname from pg_stat_user_tables order by 1");
  }

  List<String> columnNames(String table) {
    return column(
        "select attname from pg_attribute where attrelid = '%s'::regclass and attnum > 0 order by attnum"
            .formatted(table));
  }

  List<String> column(String query) {
    return database.rows(query).stream().map(row -> Objects.requireNonNull(row.get(0))).toList();
  }

  /** Returns once the other sessions have ended, and with that have reported what they used. */
  void awaitIdle() {
    String others =
        """
        select pid from pg_stat_activity
        where datname = current_database() and pid <> pg_backend_pid()""";
    Await.until("the database is idle", () -> database.rows(others).isEmpty());
  }

  Duration serverCpu() throws IOException {
    String pid =
        Files.readAllLines(database.server().dataDirectory().resolve("postmaster.pid")).get(0);
    return ProcFiles.cpuOfFamily(ProcessHandle.of(Long.parseLong(pid)).orElseThrow());
  }

  /** Returns what queries and logical decoding have spilled to the server's disk so far. */
  long serverTemporaryBytes() {
    return number(
        """
        select temp_bytes + (select coalesce(sum(spill_bytes), 0) from pg_stat_replication_slots)
        from pg_stat_database where datname = current_database()""");
  }

  private Work apply(Phase phase, String call) {
    // Not waiting for the disk shortens the preparation and leaves the same log.
    database.execute(
        "select pg_stat_reset()", "set synchronous_commit = off", call, PUBLISH_COUNTERS);
    checkpoint(); // Slots see only the part of the log that is flushed.
    return new Work(
        phase,
        number("select sum(n_tup_ins + n_tup_upd) from pg_stat_user_tables"),
        number("select sum(n_tup_del) from pg_stat_user_tables"));
  }

  private long number(String query) {
    return Long.parseLong(column(query).get(0));
  }
}
