package dev.laketail.mysql.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.Cells;
import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.Utf8;
import dev.laketail.core.ValueType;
import dev.laketail.core.Values;
import dev.laketail.core.source.Definition;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.LogListener;
import dev.laketail.core.source.LogStream;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.RowSink;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.mysql.MySqlSource;
import dev.laketail.mysql.client.ConnectionSettings;
import dev.laketail.mysql.client.Row;
import dev.laketail.mysql.client.Sessions;
import dev.laketail.testkit.Canonical;
import dev.laketail.testkit.MySqlDatabase;
import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlTypeSamples;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads tables of a database of its own through the source's copy and through its stream. */
final class BothWays implements LogListener, AutoCloseable {
  private static final String LAKE = "00000000000000aa";

  final MySqlDatabase database;
  final Sessions sessions;
  private final Source source;
  private final LogStream stream;
  private final SortedMap<Long, byte[]> logged = new TreeMap<>();
  private Map<TableName, Followed> followed = Map.of();
  private Position position;
  private TableName table;
  private List<SourceColumn> columns;
  private int tables;

  BothWays(MySqlServer server) {
    database = server.createDatabase();
    sessions = new Sessions(new ConnectionSettings(database.url(), Map.of(), Map.of()));
    source = MySqlSource.open(database.url(), Map.of(), Map.of());
    position = source.attach(LAKE, List.of(), null, Map.of()).start();
    stream = source.stream(LAKE, position);
  }

  /** Starts on a new table whose column v has the type; a last column shows a wrong offset. */
  BothWays create(String type) {
    table = new TableName(database.name(), "t" + ++tables);
    write("CREATE TABLE $t (id int PRIMARY KEY, v " + type + ", tail int DEFAULT 77)");
    return this;
  }

  BothWays follow() {
    Source.Signed signed = source.follow(LAKE, List.of(table)).get(table);
    followed = Map.of(table, new Followed(signed.signature(), signed.position().order(), false));
    columns = signed.table().columns();
    assertThat(signed.table().unlogged()).isEmpty();
    logged.clear();
    return this;
  }

  /** Runs statements in one lenient session, with $t for the table. */
  BothWays write(String... statements) {
    database.execute(MySqlTypeSamples.LENIENT, named(String.join(";", statements)));
    return this;
  }

  /** Inserts the values with ids from 0. */
  BothWays insert(List<String> values) {
    return write(
        IntStream.range(0, values.size())
            .mapToObj(i -> "(" + i + ", " + values.get(i) + ")")
            .collect(Collectors.joining(",", "INSERT IGNORE INTO $t (id, v) VALUES ", "")));
  }

  List<Row> query(String sql) {
    return sessions.call(session -> session.query(named(sql)));
  }

  ValueType lakeType() {
    return columns.get(1).type();
  }

  ColumnType columnType() {
    Row shown =
        query(
                "SELECT column_type, character_set_name FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = '$t' AND column_name = 'v'")
            .get(0);
    ColumnType type = new ColumnType(shown.text(0), shown.textOrNull(1));
    return sessions.call(session -> Labels.restored(session, table, "v", type));
  }

  /** Returns the rows by id, having checked that the log's last version of each is the copy's. */
  List<byte[]> agreedRows() {
    long head = source.headOrder();
    Instant deadline = Instant.now().plus(Duration.ofMinutes(2));
    while (position.order() < head) {
      assertThat(Instant.now()).as("the stream reaches the head").isBefore(deadline);
      stream.poll(this);
    }
    SortedMap<Long, byte[]> copied = copy();
    assertThat(logged.keySet()).isNotEmpty().isEqualTo(copied.keySet());
    copied.forEach(
        (id, row) -> {
          if (!Arrays.equals(logged.get(id), row)) {
            assertThat(texts(logged.get(id))).as("row %d from the log", id).isEqualTo(texts(row));
            assertThat(logged.get(id)).as("row %d from the log", id).isEqualTo(row);
          }
        });
    return List.copyOf(copied.values());
  }

  /** Like {@link #agreedRows}, and checks them against what the server prints. */
  List<byte[]> rowsAsPrinted() {
    List<byte[]> rows = agreedRows();
    List<List<String>> printed = new ArrayList<>(database.canonicalRows(table.name()));
    printed.sort(Comparator.comparing(row -> Long.valueOf(row.get(0))));
    assertThat(printed.size()).isEqualTo(rows.size());
    for (int i = 0; i < rows.size(); i++) {
      assertThat(texts(rows.get(i))).isEqualTo(printed.get(i));
    }
    return rows;
  }

  /** Returns the text of each v, and after a slash what it keeps in _raw. */
  List<String> values() {
    return agreedRows().stream()
        .map(row -> texts(row).get(1) + (raw(row) == null ? "" : " / " + raw(row)))
        .toList();
  }

  SortedMap<Long, byte[]> copy() {
    SortedMap<Long, byte[]> rows = new TreeMap<>();
    RowSink sink =
        new RowSink() {
          @Override
          public void begin(Stamp read) {}

          @Override
          public void row(byte[] row) {
            rows.put(Cells.longValue(row, 0), row);
          }
        };
    source.planCopy(table).forEach(chunk -> source.copyChunk(table, columns, chunk, sink));
    return rows;
  }

  /** Checks that the literal of each row's value finds that row, if need be through an index. */
  void assertLiteralsFind(List<byte[]> rows, boolean indexed) {
    Codec codec = new Codecs(sessions).of(columnType());
    for (byte[] row : rows) {
      int cell = Cells.next(row, 0);
      if (Cells.isValue(row, cell) || Cells.isRaw(row, cell)) {
        String sql =
            "SELECT id FROM $t %s WHERE v = %s"
                .formatted(indexed ? "FORCE INDEX (v)" : "", codec.literal(row, cell));
        assertThat(query(sql).stream().map(found -> found.number(0)))
            .as("%.200s", sql)
            .contains(Cells.longValue(row, 0));
        if (indexed) {
          assertThat(query("EXPLAIN FORMAT=TRADITIONAL " + sql).get(0).text("type"))
              .as("%.200s", sql)
              .isIn("ref", "range");
        }
      }
    }
  }

  static String raw(byte[] row) {
    int cell = Cells.next(row, 0);
    return Cells.isRaw(row, cell) ? Cells.stringValue(row, Cells.rawText(row, cell)) : null;
  }

  @Override
  public Map<TableName, Followed> followed() {
    return followed;
  }

  @Override
  public void begin(Stamp transaction) {}

  @Override
  public void change(
      TableName changed, List<SourceColumn> cells, Op op, byte[] before, byte[] after) {
    logged.put(Cells.longValue(after, 0), after);
  }

  @Override
  public void gap(TableName changed, Gap gap) {
    throw new AssertionError(gap.reason());
  }

  @Override
  public void cascaded(TableName table, List<SourceColumn> columns, byte[] values, String reason) {
    throw new AssertionError(reason);
  }

  @Override
  public void signed(TableName changed, String signature, Definition definition) {
    followed = Map.of(changed, new Followed(signature, followed.get(changed).order(), false));
  }

  @Override
  public void reached(Position next) {
    position = next;
  }

  @Override
  public void close() {
    stream.close();
    source.close();
    sessions.close();
    database.close();
  }

  private String named(String sql) {
    return sql.replace("$t", table.name());
  }

  private List<String> texts(byte[] row) {
    List<String> texts = new ArrayList<>();
    for (int at = 0; at < row.length; at = Cells.next(row, at)) {
      ValueType type = columns.get(texts.size()).type();
      int stored = Cells.stored(row, at);
      if (type.equals(ValueType.STRING) && Cells.isValue(row, stored)) {
        int end = Cells.next(row, stored);
        assertThat(Utf8.validEnd(row, Cells.valueStart(row, stored), end))
            .as("UTF-8")
            .isEqualTo(end);
      }
      texts.add(Canonical.text(Values.of(type, row, at)));
    }
    return texts;
  }
}
