package dev.laketail.bench;

import dev.laketail.testkit.Await;
import dev.laketail.testkit.Database;
import dev.laketail.testkit.PostgresDatabase;
import dev.laketail.testkit.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A database of PostgreSQL. */
final class PostgresSourceDatabase implements SourceDatabase {
  /** The peers' publication. laketail makes its own. */
  private static final String PUBLICATION = "peers";

  /** Counters reach other sessions late unless they are flushed. */
  private static final String PUBLISH_COUNTERS = "select pg_stat_force_next_flush()";

  private final Database database;
  private final Workload workload;
  private final double scale;

  PostgresSourceDatabase(Database database, Workload workload, double scale) {
    this.database = database;
    this.workload = workload;
    this.scale = scale;
  }

  @Override
  public Database database() {
    return database;
  }

  @Override
  public Work load() throws IOException {
    database.execute(
        workload.sql("postgres"), "create publication " + PUBLICATION + " for all tables");
    Work work = apply(Phase.SNAPSHOT, "call add_rows(1, %d)".formatted(workload.rows(scale)));
    // Otherwise the first contender would pay for setting hint bits.
    database.execute("vacuum analyze");
    return work;
  }

  @Override
  public Work change() {
    return apply(
        Phase.CHANGES,
        "call run_transactions(%d, %d)"
            .formatted(workload.transactions(scale), workload.rows(scale)));
  }

  @Override
  public ProcessBuilder writer(long rows, Path folder) throws IOException {
    String transaction =
        """
        \\set step random(1, 1000000000)
        call change_rows(:step, %d);
        """
            .formatted(rows);
    Path script = Files.writeString(folder.resolve("pgbench.sql"), transaction);
    return new ProcessBuilder(
        database.server().binary("pgbench").toString(),
        "--no-vacuum",
        "--time=86400",
        "--file=" + script,
        database.url());
  }

  @Override
  public void executeUnlogged(String table, String statement) {
    ((PostgresDatabase) database).executeUnlogged(table, statement);
  }

  @Override
  public void checkpoint() {
    database.execute("checkpoint");
  }

  @Override
  public void readLog() {
    String read = "select count(pg_read_binary_file('pg_wal/' || name)) from pg_ls_waldir()";
    database.execute(read, read);
  }

  @Override
  public void holdLog(Entrant peer) {
    database.execute(
        "select pg_create_logical_replication_slot('"
            + slot(peer, Phase.CHANGES)
            + "', 'pgoutput')");
  }

  @Override
  public boolean hasSlots() {
    return true;
  }

  @Override
  public List<String> tables() {
    return column("select relname from pg_stat_user_tables order by 1");
  }

  @Override
  public List<String> columnNames(String table) {
    return column(
        "select attname from pg_attribute where attrelid = '%s'::regclass and attnum > 0 order by attnum"
            .formatted(table));
  }

  @Override
  public List<String> flinkColumns(String table) {
    return column(
        """
            select format('`%%s` %%s', attname, case
                when atttypid in ('text'::regtype, 'varchar'::regtype, 'uuid'::regtype) then 'string'
                when atttypid = 'timestamptz'::regtype then 'timestamp_ltz(6)'
                else format_type(atttypid, atttypmod) end)
            from pg_attribute where attrelid = '%s'::regclass and attnum > 0 order by attnum"""
            .formatted(table));
  }

  @Override
  public List<String> keyNames(String table) {
    return column(
        """
        select attname
        from pg_constraint join pg_attribute on attrelid = conrelid and attnum = any (conkey)
        where conrelid = '%s'::regclass and contype = 'p'
        order by array_position(conkey, attnum)"""
            .formatted(table));
  }

  @Override
  public String flinkOptions(Phase phase) {
    return """
    'connector' = 'postgres-cdc', 'username' = '%s', 'password' = '%s', 'schema-name' = 'public', \
    'decoding.plugin.name' = 'pgoutput', 'changelog-mode' = 'upsert', \
    'debezium.publication.autocreate.mode' = 'disabled', 'debezium.publication.name' = '%s', \
    'slot.name' = '%s', 'scan.startup.mode' = '%s'"""
        .formatted(
            PostgresServer.USER,
            PostgresServer.PASSWORD,
            PUBLICATION,
            slot(Entrant.FLINK, phase),
            phase == Phase.SNAPSHOT ? "snapshot" : "committed-offset");
  }

  @Override
  public String debeziumSettings(Phase phase) {
    return """
    connector.class=io.debezium.connector.postgresql.PostgresConnector
    offset.storage=org.apache.kafka.connect.storage.MemoryOffsetBackingStore
    database.dbname=%s
    database.user=%s
    database.password=%s
    plugin.name=pgoutput
    publication.autocreate.mode=disabled
    publication.name=%s
    slot.name=%s
    """
        .formatted(
            database.name(),
            PostgresServer.USER,
            PostgresServer.PASSWORD,
            PUBLICATION,
            slot(Entrant.DEBEZIUM, phase));
  }

  @Override
  public void awaitIdle() {
    String others =
        """
        select pid from pg_stat_activity
        where datname = current_database() and pid <> pg_backend_pid()""";
    Await.until("the database is idle", () -> database.rows(others).isEmpty());
  }

  @Override
  public long serverPid() throws IOException {
    String pid =
        Files.readAllLines(database.server().dataDirectory().resolve("postmaster.pid")).get(0);
    return Long.parseLong(pid);
  }

  @Override
  public long serverTemporaryBytes() {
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

  private static String slot(Entrant peer, Phase phase) {
    return peer + "_" + phase;
  }
}
