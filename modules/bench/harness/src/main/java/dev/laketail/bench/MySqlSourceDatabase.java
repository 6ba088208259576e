package dev.laketail.bench;

import dev.laketail.testkit.Await;
import dev.laketail.testkit.Database;
import dev.laketail.testkit.MySqlDatabase;
import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.Programs;
import dev.laketail.testkit.Sysbench;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A database of MySQL or MariaDB. Its workload oltp is sysbench itself. */
final class MySqlSourceDatabase implements SourceDatabase {
  /** The server's own housekeeping keeps a few pages dirty. */
  private static final int FEW_PAGES = 100;

  private static final Duration QUIET_SAMPLE = Duration.ofSeconds(1);

  private final MySqlDatabase database;
  private final Workload workload;
  private final double scale;
  private List<@Nullable String> changesStart = List.of();

  MySqlSourceDatabase(MySqlDatabase database, Workload workload, double scale) {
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
    if (workload == Workload.OLTP) {
      sysbench("prepare");
    } else {
      // Nobody reads the binlog from before the snapshot.
      database.execute(
          "set sql_log_bin = 0, time_zone = '+00:00'",
          workload.sql("mysql").strip(),
          "call load_rows(%d)".formatted(workload.rows(scale)));
    }
    database.execute("analyze local table " + String.join(", ", tables()));
    changesStart = database.server().binlogEnd();
    return new Work(Phase.SNAPSHOT, countRows(), 0);
  }

  @Override
  public Work change() {
    long rowsBefore = countRows();
    long updatedBefore = status("Handler_update");
    long deletedBefore = status("Handler_delete");
    if (workload == Workload.OLTP) {
      sysbench("run");
    } else {
      database.execute(
          "set time_zone = '+00:00'",
          "call run_transactions(%d, %d)"
              .formatted(workload.transactions(scale), workload.rows(scale)));
    }
    awaitIdle();
    long updated = status("Handler_update") - updatedBefore;
    long deleted = status("Handler_delete") - deletedBefore;
    // Handler_write would also count the rows of temporary tables.
    long inserted = countRows() - rowsBefore + deleted;
    return new Work(Phase.CHANGES, inserted + updated, deleted);
  }

  @Override
  public ProcessBuilder writer(long rows, Path folder) {
    return Sysbench.writeOnly(
        database, "--table-size=" + rows, "--time=86400", "--rand-type=uniform", "run");
  }

  @Override
  public void executeUnlogged(String table, String statement) {
    database.execute("set sql_log_bin = 0", statement);
  }

  @Override
  public void checkpoint() {
    database.execute(
        "set global innodb_max_dirty_pages_pct_lwm = 0, innodb_max_dirty_pages_pct = 0");
    Await.until(
        "the dirty pages are written", () -> status("Innodb_buffer_pool_pages_dirty") < FEW_PAGES);
    database.execute(
        "set global innodb_max_dirty_pages_pct = default",
        "set global innodb_max_dirty_pages_pct_lwm = default");
    Await.until("the server's background work is done", this::isQuiet);
  }

  @Override
  public void readLog() throws IOException {
    for (int pass = 0; pass < 2; pass++) {
      for (String file : column("show binary logs")) {
        Files.copy(
            database.server().dataDirectory().resolve(file), OutputStream.nullOutputStream());
      }
    }
  }

  /** The server keeps its binlog anyway, and no row changes between the two phases. */
  @Override
  public void holdLog(Entrant peer) {}

  @Override
  public boolean hasSlots() {
    return false;
  }

  @Override
  public List<String> tables() {
    return column("show tables");
  }

  @Override
  public List<String> columnNames(String table) {
    return column("show columns from " + table);
  }

  @Override
  public List<String> flinkColumns(String table) {
    return column(
        """
        select concat('`', column_name, '` ', case
            when data_type in ('text', 'varchar', 'char') then 'string'
            when data_type = 'binary' then 'bytes'
            when data_type = 'timestamp' then 'timestamp_ltz(6)'
            else column_type end)
        from information_schema.columns where table_schema = database() and table_name = '%s'
        order by ordinal_position"""
            .formatted(table));
  }

  @Override
  public List<String> keyNames(String table) {
    return column(
        """
        select column_name from information_schema.statistics
        where table_schema = database() and table_name = '%s' and index_name = 'PRIMARY'
        order by seq_in_index"""
            .formatted(table));
  }

  @Override
  public String flinkOptions(Phase phase) {
    String start =
        phase == Phase.SNAPSHOT
            ? "'snapshot'"
            : "'specific-offset', 'scan.startup.specific-offset.file' = '%s', 'scan.startup.specific-offset.pos' = '%s'"
                .formatted(changesStart.get(0), changesStart.get(1));
    return """
    'connector' = 'mysql-cdc', 'username' = '%s', 'password' = '%s', \
    'server-id' = '101-104', 'scan.startup.mode' = %s"""
        .formatted(MySqlServer.USER, MySqlServer.PASSWORD, start);
  }

  @Override
  public String debeziumSettings(Phase phase) {
    return """
    connector.class=io.debezium.connector.mysql.MySqlConnector
    database.user=%s
    database.password=%s
    database.include.list=%s
    database.server.id=100
    include.schema.changes=false
    schema.history.internal=io.debezium.storage.file.history.FileSchemaHistory
    schema.history.internal.file.filename=schema-history
    schema.history.internal.store.only.captured.databases.ddl=true
    offset.storage=org.apache.kafka.connect.storage.FileOffsetBackingStore
    offset.storage.file.filename=offsets
    """
        .formatted(MySqlServer.USER, MySqlServer.PASSWORD, database.name());
  }

  /** A reader of the binlog lingers until the server next writes to it, and uses nothing. */
  @Override
  public void awaitIdle() {
    String others =
        """
        select id from information_schema.processlist
        where user = '%s' and id <> connection_id() and command not like 'Binlog Dump%%'"""
            .formatted(MySqlServer.USER);
    Await.until("the database is idle", () -> database.rows(others).isEmpty());
  }

  @Override
  public long serverPid() {
    return database.server().pid();
  }

  @Override
  public long serverTemporaryBytes() {
    return 0;
  }

  /** InnoDB goes on purging old rows and preparing redo files after the last statement. */
  private boolean isQuiet() throws IOException, InterruptedException {
    Duration before = serverCpu();
    Thread.sleep(QUIET_SAMPLE.toMillis());
    return serverCpu().minus(before).compareTo(QUIET_SAMPLE.dividedBy(20)) < 0;
  }

  private long countRows() {
    return number(
        tables().stream()
            .map(table -> "(select count(*) from " + table + ")")
            .collect(Collectors.joining(" + ", "select ", "")));
  }

  private long status(String name) {
    return Long.parseLong(
        Objects.requireNonNull(
            database.rows("show global status like '" + name + "'").get(0).get(1)));
  }

  private void sysbench(String command) {
    Programs.run(
        Sysbench.writeOnly(
            database,
            "--table-size=" + workload.rows(scale),
            "--events=" + workload.transactions(scale),
            "--time=0",
            "--rand-seed=42",
            "--rand-type=uniform",
            command));
  }
}
