package dev.laketail.testkit;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** A PostgreSQL server in a temporary folder on a loopback port, ready for logical decoding. */
public final class PostgresServer implements Server {
  public static final String USER = "postgres";
  public static final String PASSWORD = "testkit-password";

  /** PostgreSQL refuses to run as root. */
  private static final String UNPRIVILEGED_USER = "nobody";

  private static final List<String> DEFAULT_SETTINGS =
      List.of(
          "listen_addresses=127.0.0.1",
          "unix_socket_directories=",
          "wal_level=logical",
          "max_replication_slots=64",
          "max_wal_senders=64",
          "max_connections=200",
          "password_encryption=scram-sha-256",
          "fsync=off");

  private static final Map<Integer, PostgresServer> SHARED = new HashMap<>();

  private final Path binaries;
  private final Path folder;
  private final int port;
  private final AtomicInteger databaseCount = new AtomicInteger();

  private PostgresServer(Path binaries) throws Exception {
    this.binaries = binaries;
    folder = Files.createTempDirectory("laketail-postgres");
    port = Programs.freePort();
  }

  /** Starts a server of its own. Each setting is {@code name=value} and overrides the defaults. */
  public static PostgresServer start(int majorVersion, String... settings) {
    Path binaries = PostgresBinaries.of(majorVersion);
    PostgresServer server = Unchecked.get(() -> new PostgresServer(binaries));
    Runtime.getRuntime().addShutdownHook(new Thread(server::close));
    Unchecked.run(() -> server.initialize(settings));
    server.restart();
    return server;
  }

  /** Returns the newest major version that this machine can install; apt often has only one. */
  public static int newestVersion() {
    return PostgresBinaries.newestVersion();
  }

  /** Returns the shared server for tests that pass on any version. */
  public static PostgresServer shared() {
    return shared(newestVersion());
  }

  /** Returns this JVM's one server of that version. Do not stop it or change its settings. */
  public static synchronized PostgresServer shared(int majorVersion) {
    return SHARED.computeIfAbsent(majorVersion, version -> start(version));
  }

  @Override
  public int port() {
    return port;
  }

  @Override
  public Path binary(String name) {
    return binaries.resolve(name);
  }

  @Override
  public Path dataDirectory() {
    return folder.resolve("data");
  }

  /** Returns where the server looks for compiled glibc locales before the system's folder. */
  public Path localeDirectory() {
    return folder.resolve("locales");
  }

  public Path logFile() {
    return folder.resolve("server.log");
  }

  /** Writes a file into the data directory that only the server may read, such as a TLS key. */
  public Path writePrivateFile(String name, String content) {
    Path file = dataDirectory().resolve(name);
    Unchecked.run(
        () -> {
          Files.writeString(file, content);
          Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
          Files.setOwner(file, Files.getOwner(folder));
        });
    return file;
  }

  @Override
  public PostgresDatabase createDatabase() {
    return createDatabase("");
  }

  /** Creates a database with these options of {@code CREATE DATABASE}. */
  public PostgresDatabase createDatabase(String options) {
    String name = "test_" + databaseCount.incrementAndGet();
    maintenanceDatabase().execute("CREATE DATABASE " + name + " " + options);
    return new PostgresDatabase(this, name);
  }

  public PostgresDatabase database(String name) {
    return new PostgresDatabase(this, name);
  }

  /**
   * Copies a server from before 18 into this empty one of 18 with pg_upgrade, and restarts both.
   */
  public void upgradeFrom(PostgresServer old) {
    for (PostgresServer server : List.of(old, this)) {
      server.stop("fast");
    }
    run("pg_checksums", "--disable", "--no-sync"); // Both must agree, and only 18 has them on.
    run(
        "pg_upgrade",
        "--old-bindir=" + old.binaries,
        "--old-datadir=" + old.dataDirectory(),
        "--new-datadir=" + dataDirectory(),
        "--username=" + USER,
        "--no-sync");
    old.restart();
    restart();
  }

  @Override
  public synchronized void restart() {
    stop("fast");
    control("start", "--log=" + logFile());
  }

  @Override
  public synchronized void crash() {
    stop("immediate");
  }

  @Override
  public synchronized void close() {
    crash();
    Unchecked.run(() -> Programs.deleteTree(folder));
  }

  Database maintenanceDatabase() {
    return new PostgresDatabase(this, "postgres");
  }

  private void initialize(String... settings) throws Exception {
    Path passwordFile = Files.writeString(folder.resolve("password"), PASSWORD);
    if (Programs.ROOT) {
      var users = folder.getFileSystem().getUserPrincipalLookupService();
      Files.setOwner(folder, users.lookupPrincipalByName(UNPRIVILEGED_USER));
      Files.setOwner(passwordFile, Files.getOwner(folder));
    }
    run(
        "initdb",
        "--username=" + USER,
        "--pwfile=" + passwordFile,
        "--auth=scram-sha-256",
        "--encoding=UTF8",
        "--locale=C",
        "--no-sync");
    List<String> lines = new ArrayList<>(DEFAULT_SETTINGS);
    lines.add("port=" + port);
    lines.addAll(List.of(settings));
    lines.replaceAll(setting -> setting.replaceFirst("\\s*=\\s*'?(.*?)'?$", " = '$1'"));
    Files.write(dataDirectory().resolve("postgresql.conf"), lines, StandardOpenOption.APPEND);
  }

  private void stop(String mode) {
    if (Files.exists(dataDirectory().resolve("postmaster.pid"))) {
      control("stop", "--mode=" + mode);
    }
  }

  private void control(String action, String option) {
    try {
      run("pg_ctl", action, option, "--wait", "--timeout=180");
    } catch (IllegalStateException e) {
      String log = Unchecked.get(() -> Files.readString(logFile()));
      throw new IllegalStateException("PostgreSQL did not " + action + ". Its log:\n" + log, e);
    }
  }

  private void run(String program, String... arguments) {
    List<String> command = new ArrayList<>();
    if (Programs.ROOT) {
      command.addAll(
          List.of("setpriv", "--reuid=" + UNPRIVILEGED_USER, "--regid=65534", "--clear-groups"));
    }
    command.add(binary(program).toString());
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    builder.environment().put("PGDATA", dataDirectory().toString());
    builder.environment().put("PGPASSWORD", PASSWORD);
    builder.environment().put("LOCPATH", localeDirectory().toString());
    builder.environment().put("LC_ALL", "C");
    Programs.run(builder);
  }
}
