package dev.laketail.testkit;

import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A MySQL or MariaDB server. MySQL's binlog settings are its own defaults, and MariaDB's are the
 * least that give a binlog of rows.
 */
public final class MySqlServer implements Server {
  public static final String USER = "admin";
  public static final String PASSWORD = "testkit-password";

  private static final Map<String, MySqlServer> SHARED = new HashMap<>();

  private final MySqlFiles files;
  private final Path folder;
  private final int port;
  private final List<String> settings;
  private final AtomicInteger databaseCount = new AtomicInteger();
  private @Nullable Process process;

  private MySqlServer(MySqlFiles files, List<String> settings) throws Exception {
    this.files = files;
    this.settings = new ArrayList<>(settings);
    folder = Files.createTempDirectory("laketail-mysql");
    port = Programs.freePort();
  }

  /** Starts a server of its own. Each setting is {@code name=value} and overrides the defaults. */
  public static MySqlServer start(MySqlVersion version, String... settings) {
    MySqlFiles files = MySqlFiles.of(version);
    MySqlServer server = Unchecked.get(() -> new MySqlServer(files, List.of(settings)));
    Runtime.getRuntime().addShutdownHook(new Thread(server::close));
    Unchecked.run(() -> files.createDataDirectory(server.dataDirectory(), server.settings));
    server.restart();
    return server;
  }

  /** Starts a server that gives each transaction a GTID, as MariaDB always does. */
  public static MySqlServer startWithGtids(MySqlVersion version, String... settings) {
    List<String> all = new ArrayList<>(List.of(settings));
    if (!version.isMariaDb()) {
      all.addAll(List.of("gtid_mode=ON", "enforce_gtid_consistency=ON"));
    }
    return start(version, all.toArray(String[]::new));
  }

  /** Returns this JVM's one server with that version and settings. Do not stop or change it. */
  public static synchronized MySqlServer shared(MySqlVersion version, String... settings) {
    return SHARED.computeIfAbsent(
        version + " " + List.of(settings), unused -> start(version, settings));
  }

  public MySqlVersion version() {
    return files.version();
  }

  public boolean isMariaDb() {
    return version().isMariaDb();
  }

  @Override
  public int port() {
    return port;
  }

  public synchronized long pid() {
    return Objects.requireNonNull(process).pid();
  }

  /** Both kinds of server have {@code mysql} and {@code mysqlbinlog}. */
  @Override
  public Path binary(String name) {
    return files.binary(name);
  }

  @Override
  public Path dataDirectory() {
    return folder.resolve("data");
  }

  public Path socket() {
    return folder.resolve("socket");
  }

  public Path logFile() {
    return folder.resolve("server.log");
  }

  /** Creates a database whose character set is utf8mb4. */
  @Override
  public MySqlDatabase createDatabase() {
    return createDatabase("CHARACTER SET utf8mb4");
  }

  /** Creates a database with these options of {@code CREATE DATABASE}. */
  public MySqlDatabase createDatabase(String options) {
    String name = "test_" + databaseCount.incrementAndGet();
    admin().execute("CREATE DATABASE " + name + " " + options);
    return database(name);
  }

  /** Returns a database that exists, such as one that came by replication. */
  public MySqlDatabase database(String name) {
    return new MySqlDatabase(this, name);
  }

  /** Returns the system's database, for statements about the whole server. Do not close it. */
  public MySqlDatabase admin() {
    return database("mysql");
  }

  /** Returns the file and offset of the end of the binlog. */
  public List<@Nullable String> binlogEnd() {
    boolean older = isMariaDb() || version() == MySqlVersion.MYSQL_8_0;
    return admin()
        .rows(older ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS")
        .get(0)
        .subList(0, 2);
  }

  /** Starts a new binlog file and deletes all the others. */
  public void purgeBinlog() {
    admin().execute("FLUSH BINARY LOGS");
    String newest = binlogEnd().get(0);
    // A file stays for as long as a reader has it open, or MariaDB needs it for recovery.
    Await.until(
        "only " + newest + " is left",
        () -> {
          admin().execute("PURGE BINARY LOGS TO '" + newest + "'");
          return admin().rows("SHOW BINARY LOGS").size() == 1;
        });
  }

  /** Deletes the binlog and the GTIDs, and numbers the next file as given. */
  public void resetBinlog(int nextFile) {
    boolean older = isMariaDb() || version() == MySqlVersion.MYSQL_8_0;
    admin().execute((older ? "RESET MASTER TO " : "RESET BINARY LOGS AND GTIDS TO ") + nextFile);
  }

  /** Starts a server with these settings that replicates this one's binlog from its beginning. */
  public MySqlServer startReplica() {
    List<String> all = new ArrayList<>(settings);
    if (isMariaDb()) {
      all.add("log_slave_updates=ON");
    }
    MySqlServer replica = start(version(), all.toArray(String[]::new));
    String source =
        isMariaDb()
            ? """
              CHANGE MASTER TO MASTER_HOST='127.0.0.1', MASTER_PORT=%d, MASTER_USER='%s',
                MASTER_PASSWORD='%s', MASTER_CONNECT_RETRY=1, MASTER_USE_GTID=slave_pos"""
            : """
              CHANGE REPLICATION SOURCE TO SOURCE_HOST='127.0.0.1', SOURCE_PORT=%d,
                SOURCE_USER='%s', SOURCE_PASSWORD='%s', SOURCE_CONNECT_RETRY=1,
                SOURCE_RETRY_COUNT=1000, GET_SOURCE_PUBLIC_KEY=1, SOURCE_AUTO_POSITION="""
                + ("ON".equals(admin().value("SELECT @@gtid_mode")) ? 1 : 0);
    replica.admin().execute(source.formatted(port, USER, PASSWORD), "START REPLICA");
    return replica;
  }

  /** Waits until this replica has applied all that its source has logged by now. */
  public void catchUpWith(MySqlServer source) {
    List<@Nullable String> end = source.binlogEnd();
    String wait =
        "SELECT %s_POS_WAIT('%s', %s, 1)"
            .formatted(isMariaDb() ? "MASTER" : "SOURCE", end.get(0), end.get(1));
    Await.until(
        "the replica has caught up",
        () -> {
          failIfReplicationBroke();
          String events = admin().value(wait);
          return events != null && !events.startsWith("-");
        });
  }

  /** Makes this replica a server in its own right, with what it has applied so far. */
  public void promote() {
    admin().execute("STOP REPLICA", "RESET REPLICA ALL");
  }

  @Override
  public void restart() {
    restartWith();
  }

  /** Restarts the server with further settings, which it keeps from then on. */
  public synchronized void restartWith(String... more) {
    stop();
    settings.addAll(List.of(more));
    List<String> command = files.serverCommand(dataDirectory());
    command.addAll(
        List.of(
            "--bind-address=127.0.0.1",
            "--port=" + port,
            "--socket=" + socket(),
            "--pid-file=" + folder.resolve("pid"),
            "--tmpdir=" + folder,
            "--server_id=" + port,
            "--relay_log=relay",
            "--secure_file_priv=",
            "--max_connections=300",
            "--max_allowed_packet=1G"));
    if (isMariaDb()) {
      command.addAll(List.of("--log_bin=binlog", "--binlog_format=ROW"));
    }
    settings.forEach(setting -> command.add("--" + setting));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(logFile().toFile()));
    Process started = Unchecked.get(builder::start);
    process = started;
    Await.until(version() + " has started", () -> accepts(started));
  }

  /** Stops the server cleanly. It stays down until {@link #restart()}. */
  public synchronized void stop() {
    if (process != null) {
      process.destroy();
      Unchecked.run(process::waitFor);
    }
  }

  @Override
  public synchronized void crash() {
    if (process != null) {
      Unchecked.run(process.destroyForcibly()::waitFor);
    }
  }

  @Override
  public synchronized void close() {
    crash();
    Unchecked.run(() -> Programs.deleteTree(folder));
  }

  private boolean accepts(Process started) throws Exception {
    if (!started.isAlive()) {
      String log = Files.readString(logFile(), StandardCharsets.ISO_8859_1);
      throw new IllegalStateException(version() + " did not start. Its log:\n" + log);
    }
    try {
      admin().connect().close();
      return true;
    } catch (IllegalStateException notYet) {
      return false;
    }
  }

  private void failIfReplicationBroke() throws Exception {
    try (Connection connection = admin().connect();
        Statement statement = connection.createStatement();
        ResultSet status = statement.executeQuery("SHOW REPLICA STATUS")) {
      status.next();
      if (status.getInt("Last_SQL_Errno") != 0) {
        throw new IllegalStateException(status.getString("Last_SQL_Error"));
      }
    }
  }
}
