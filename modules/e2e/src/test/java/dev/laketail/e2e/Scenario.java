package dev.laketail.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.app.settings.Settings;
import dev.laketail.core.Problem;
import dev.laketail.core.source.Source;
import dev.laketail.lake.Lake;
import dev.laketail.lake.LakeSettings;
import dev.laketail.pipeline.Answer;
import dev.laketail.pipeline.LakeStatus;
import dev.laketail.pipeline.PipelineSettings;
import dev.laketail.pipeline.Preflight;
import dev.laketail.pipeline.Request;
import dev.laketail.pipeline.Requests;
import dev.laketail.pipeline.Reviews;
import dev.laketail.pipeline.StatusReader;
import dev.laketail.pipeline.TableStatus;
import dev.laketail.pipeline.TableStatus.Phase;
import dev.laketail.testkit.Await;
import dev.laketail.testkit.Database;
import dev.laketail.testkit.PostgresServer;
import dev.laketail.testkit.PyIceberg;
import dev.laketail.testkit.Server;
import dev.laketail.testkit.Spark;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;

/** A database, a lake that follows it in this process, and what other engines read there. */
final class Scenario implements AutoCloseable {
  static final String HASH_KEY = "a key for tests";

  /** Sorts rows by their first two values. */
  static final Comparator<List<String>> BY_TWO_NUMBERS =
      Comparator.<List<String>>comparingLong(row -> Long.parseLong(row.get(0)))
          .thenComparingLong(row -> Long.parseLong(row.get(1)));

  private final Database database;
  private final boolean ownsDatabase;
  private final Path folder;
  private final Map<String, Runnable> hooks = new ConcurrentHashMap<>();
  private String url;
  private Function<String, Source> opener;
  private String settings = "";
  private BackgroundRun run;
  private volatile boolean usedSource;

  Scenario() {
    this(PostgresServer.shared());
  }

  Scenario(Server server) {
    this(server.createDatabase(), true);
  }

  private Scenario(Database database, boolean ownsDatabase) {
    this.ownsDatabase = ownsDatabase;
    this.database = database;
    this.url = database.url();
    try {
      this.folder = Files.createTempDirectory("laketail-scenario");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns another lake on this database; it must be closed first. */
  Scenario neighbour() {
    return new Scenario(database, false);
  }

  Database database() {
    return database;
  }

  Path folder() {
    return folder;
  }

  Path lake() {
    return folder.resolve("lake");
  }

  void sql(String... statements) {
    database.execute(statements);
  }

  /** Begins a transaction and leaves it open. */
  Connection begin(String statement) throws SQLException {
    Connection connection = database.connect();
    connection.setAutoCommit(false);
    connection.createStatement().execute(statement);
    return connection;
  }

  List<String> spark(String statement) {
    return lines(Spark.shared().sql(lake(), statement));
  }

  void settings(String yaml) {
    settings = yaml;
  }

  void connectAs(String user, String password) {
    url = database.url(user, password);
  }

  void connectTo(String otherUrl) {
    url = otherUrl;
  }

  /** Opens the source from its URL in another way than the settings would. */
  void openWith(Function<String, Source> otherOpener) {
    opener = otherOpener;
  }

  /** Runs an action once, just before the pipeline's next call of this method of the source. */
  void before(String sourceMethod, Runnable action) {
    hooks.put(sourceMethod, action);
  }

  /** Returns the errors that {@code laketail check} reports. */
  List<String> check() {
    Settings loaded = load();
    try (Source source = open(loaded)) {
      return Preflight.check(loaded.pipeline(List.of()), source).problems().stream()
          .filter(Problem::blocks)
          .map(Problem::describe)
          .toList();
    }
  }

  void runOnce() {
    startOnce();
    awaitEnd();
  }

  void startOnce() {
    run = launch(true);
  }

  void start() {
    run = launch(false);
  }

  /** Brings the lake level with the source, by the run that is active or by one of its own. */
  void catchUp() {
    if (run == null) {
      runOnce();
    } else {
      askAll(Request.Kind.REPAIR);
    }
  }

  void stop() {
    run.stop();
    awaitEnd();
  }

  /** Rethrows what ended the run. */
  void awaitEnd() {
    BackgroundRun ending = run;
    run = null;
    ending.await();
    awaitFreeSlot(ending.lakeId());
  }

  Answer.OfTable verify(String table) {
    return ask(Request.Kind.VERIFY, table);
  }

  Answer.OfTable verifyAndRepair(String table) {
    return ask(Request.Kind.VERIFY_AND_REPAIR, table);
  }

  Answer.OfTable resync(String table) {
    return ask(Request.Kind.RESYNC, table);
  }

  Answer.OfTable resyncAndAccept(String table) {
    return ask(Request.Kind.RESYNC_AND_ACCEPT, table);
  }

  Answer.OfTable rebuild(String table) {
    return ask(Request.Kind.REBUILD, table);
  }

  /** Without columns, approves all that waits in the table. */
  Answer.OfTable approve(String table, String... columns) {
    return ask(Request.Kind.APPROVE, table, columns);
  }

  Answer.OfTable reject(String table, String... columns) {
    return ask(Request.Kind.REJECT, table, columns);
  }

  /** Does a command's work for these tables or else for all, with or without an active run. */
  List<Answer.OfTable> askAll(Request.Kind kind, String... tables) {
    return execute(kind, List.of(tables), List.of());
  }

  /** Returns a table's changes since it entered the lake, such as "ADD tier WAITING". */
  List<String> schemaList(String table) {
    return Reviews.list(LakeSettings.at(lake()), List.of(table)).stream()
        .skip(1)
        .map(change -> (change.kind() + " " + change.column()).strip() + " " + change.verdict())
        .toList();
  }

  void wipeState() {
    FileUtils.deleteQuietly(folder.resolve(".laketail").toFile());
  }

  LakeStatus status() {
    return run == null ? StatusReader.read(LakeSettings.at(lake())) : run.status();
  }

  /** Finds a table by its name in the lake or, while it has none, at the source. */
  TableStatus status(String table) {
    return status().tables().stream()
        .filter(
            each -> Objects.requireNonNullElse(each.lakeName(), each.table().name()).equals(table))
        .findAny()
        .orElse(null);
  }

  String slotName() {
    return "laketail_" + status().lakeId();
  }

  /** Evaluates an expression on the lake's row of {@code pg_replication_slots}. */
  String slot(String expression) {
    return database.value(
        "SELECT %s FROM pg_replication_slots WHERE slot_name = '%s'"
            .formatted(expression, slotName()));
  }

  void awaitPhase(String table, Phase phase) {
    Await.until(
        table + " is " + phase,
        () -> {
          TableStatus status = status(table);
          if (status != null && status.phase() == Phase.PAUSED) {
            assertThat(status.phase()).as(status.problem()).isEqualTo(phase);
          }
          return status != null && status.phase() == phase;
        });
  }

  /** Waits until a running pipeline has brought the table level with the source. */
  void awaitMirrored(String table) {
    Await.until(
        table + " is mirrored",
        () -> {
          awaitPhase(table, Phase.STREAMING);
          List<String> expected = lines(database.canonicalRows(table));
          return rows("silver." + table).equals(expected) && openVersions(table).equals(expected);
        });
    assertMirrored(table);
  }

  /** Checks that silver and the open versions of history hold exactly the source's rows. */
  void assertMirrored(String... tables) {
    for (String table : tables) {
      assertMirroredAs(table, table);
    }
  }

  void assertMirroredAs(String table, String lakeName, String... columns) {
    List<String> expected = lines(database.canonicalRows(table, columns));
    TableStatus status = status(lakeName);
    assertThat(status).as("%s in %s", lakeName, status().tables()).isNotNull();
    assertThat(status.phase()).as("%s", status).isEqualTo(Phase.STREAMING);
    assertThat(rows("silver." + lakeName)).as("silver of " + table).isEqualTo(expected);
    assertThat(openVersions(lakeName)).as("history of " + table).isEqualTo(expected);
  }

  /** For a table whose history has other columns than the source, or has them in another order. */
  void assertMirroredIn(String table, String... columns) {
    List<String> expected = lines(database.canonicalRows(table, columns));
    assertThat(status(table).phase()).as("%s", status(table)).isEqualTo(Phase.STREAMING);
    assertThat(rows("silver." + table, columns)).as("silver of " + table).isEqualTo(expected);
    assertThat(openVersions(table, columns)).as("history of " + table).isEqualTo(expected);
  }

  void assertPaused(String table, String cause) {
    TableStatus status = status(table);
    assertThat(status.phase()).as(table).isEqualTo(Phase.PAUSED);
    assertThat(status.problem()).as(table).contains(cause, "`as`");
  }

  /** Checks that the table's last gap had this cause and is closed, and that it is mirrored. */
  void assertRepaired(String table, String cause) {
    TableStatus status = status(table);
    assertThat(status.gap()).as("the gap of %s", status).isNotNull();
    assertThat(status.gap().reason()).as(table).contains(cause);
    assertThat(status.gap().repairedAt()).as("the repair of %s", status).isNotNull();
    assertMirrored(table);
  }

  void assertWaitsForAccept(String table, String cause) {
    TableStatus status = status(table);
    assertThat(status.problem())
        .as("%s", status)
        .contains(cause, "`laketail resync %s --accept`".formatted(table));
    assertThat(status.gap().repairedAt()).as(table).isNull();
  }

  /** Returns a lake table's own columns, such as "id int", without those that laketail adds. */
  List<String> columns(String table) {
    return schema(table).columns().stream()
        .filter(field -> !field.name().startsWith("_"))
        .map(field -> field.name() + " " + field.type())
        .toList();
  }

  int fieldId(String table, String column) {
    assertThat(schema(table).findField(column)).as("%s in %s", column, table).isNotNull();
    return schema(table).findField(column).fieldId();
  }

  /** Reads the metadata of a table such as "silver.parts". */
  <T> T metadata(String table, Function<Table, T> reader) {
    try (Lake opened = Lake.open(LakeSettings.at(lake()))) {
      return reader.apply(opened.catalog().loadTable(TableIdentifier.parse(table)));
    }
  }

  /** Returns a lake table's rows as PyIceberg reads them, sorted, with bars between values. */
  List<String> rows(String table, String... columns) {
    return lines(PyIceberg.shared().rows(lake(), table, columns));
  }

  List<String> rowsWhere(String table, String condition, String... columns) {
    return lines(PyIceberg.shared().rowsWhere(lake(), table, condition, columns));
  }

  /** Returns columns of bronze in the source's order. */
  List<String> bronze(String table, String... columns) {
    return inOrder("bronze." + table, List.of("_commit_order", "_row_order"), columns).stream()
        .map(Scenario::line)
        .toList();
  }

  /**
   * Returns the versions by key and then by time, each followed by "open", "closed" if the next
   * takes over at once, or "ended". Fails if they overlap.
   */
  List<String> history(String table, String key, String... columns) {
    List<String> wanted = new ArrayList<>(List.of("_valid_from", "_valid_to", "_is_current", key));
    wanted.addAll(List.of(columns));
    List<List<String>> rows =
        inOrder(
            "gold." + table + "_history",
            List.of(key, "_commit_order"),
            wanted.toArray(String[]::new));
    List<String> versions = new ArrayList<>();
    for (int i = 0; i < rows.size(); i++) {
      List<String> row = rows.get(i);
      String end = row.get(1);
      boolean last = i + 1 == rows.size() || !rows.get(i + 1).get(3).equals(row.get(3));
      String next = last ? null : rows.get(i + 1).get(0);
      assertThat(row.get(2)).isEqualTo(String.valueOf(end == null));
      assertThat(Stream.of(row.get(0), end, next).filter(Objects::nonNull).map(Instant::parse))
          .isSorted();
      String state = end == null ? "open" : end.equals(next) ? "closed" : "ended";
      versions.add(line(row.subList(3, row.size())) + " " + state);
    }
    return versions;
  }

  static List<String> lines(List<List<String>> rows) {
    return rows.stream().map(Scenario::line).sorted().toList();
  }

  @Override
  public void close() {
    try {
      if (run != null) {
        stop();
      }
    } finally {
      FileUtils.deleteQuietly(folder.toFile());
      if (ownsDatabase) {
        database.close();
      }
    }
  }

  private Schema schema(String table) {
    return metadata(table, Table::schema);
  }

  private Answer.OfTable ask(Request.Kind kind, String table, String... columns) {
    return execute(kind, List.of(table), List.of(columns)).get(0);
  }

  private List<Answer.OfTable> execute(
      Request.Kind kind, List<String> tables, List<String> columns) {
    Settings loaded = load();
    PipelineSettings pipeline = loaded.pipeline(List.of());
    Requests requests = new Requests(pipeline);
    Request request = new Request(kind, tables, columns, pipeline.tables());
    FutureTask<Answer> answer =
        new FutureTask<>(
            () -> requests.execute(request, () -> BackgroundRun.hooked(open(loaded), hooks)));
    BackgroundRun.spawn(answer);
    try {
      Await.until(kind + " is answered", answer::isDone);
      if (run == null) {
        awaitFreeSlot(status().lakeId());
      }
      return answer.get().tables();
    } catch (ExecutionException | InterruptedException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } finally {
      requests.stop();
    }
  }

  private void awaitFreeSlot(String lakeId) {
    if (database.server() instanceof PostgresServer && usedSource) {
      String active = "SELECT FROM pg_replication_slots WHERE active AND slot_name = 'laketail_%s'";
      Await.until("the slot is free", () -> database.rows(active.formatted(lakeId)).isEmpty());
    }
    usedSource = false;
  }

  private BackgroundRun launch(boolean once) {
    Settings loaded = load();
    return new BackgroundRun(loaded, open(loaded), hooks, once);
  }

  private Source open(Settings loaded) {
    usedSource = true;
    return opener == null ? loaded.source(url).open(Map.of()) : opener.apply(url);
  }

  private List<String> openVersions(String table, String... columns) {
    return rowsWhere("gold." + table + "_history", "_is_current = true", columns);
  }

  private List<List<String>> inOrder(String table, List<String> numbers, String... columns) {
    String[] all = Stream.concat(numbers.stream(), Stream.of(columns)).toArray(String[]::new);
    return PyIceberg.shared().rows(lake(), table, all).stream()
        .sorted(BY_TWO_NUMBERS)
        .map(row -> row.subList(numbers.size(), row.size()))
        .toList();
  }

  /** NULL is a tilde, which no test has as text. */
  private static String line(List<String> row) {
    return row.stream().map(value -> value == null ? "~" : value).collect(joining("|"));
  }

  private Settings load() {
    try {
      Files.writeString(
          folder.resolve(Settings.DEFAULT_FILE),
          (settings.contains("commit_interval") ? "" : "commit_interval: 50ms\n")
              + "hash_key: ${HASH_KEY}\n"
              + settings);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Settings.load(folder, null, null, Map.of("HASH_KEY", HASH_KEY));
  }
}
