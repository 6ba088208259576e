package dev.laketail.postgres;

import dev.laketail.core.Cells;
import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.Values;
import dev.laketail.core.source.LogListener;
import dev.laketail.core.source.LogStream;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.RowSink;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import dev.laketail.testkit.Database;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** Calls a source as a pipeline does, and keeps what it is told as text. */
final class Follower implements LogListener, AutoCloseable {
  final String lakeId = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
  final Map<TableName, String> signatures = new HashMap<>();
  final List<Stamp> transactions = new ArrayList<>();
  final Source source;
  Position position;
  LogStream stream;
  private final List<String> events = new ArrayList<>();
  private boolean inTransaction;

  Follower(Source source) {
    this.source = source;
  }

  Follower(Database database) {
    this(open(database.url(), null));
  }

  static PostgresSource open(String url, String publication) {
    return PostgresSource.open(url, Map.of(), publication, Map.of());
  }

  static PostgresSource impatient(String url) {
    return new PostgresSource(
        new ConnectionSettings(url, Map.of(), Map.of()), null, Duration.ofMillis(300));
  }

  static TableName table(String name) {
    return new TableName("public", name);
  }

  static String text(List<SourceColumn> columns, byte[] row) {
    StringJoiner cells = new StringJoiner(",", "(", ")");
    int at = 0;
    for (SourceColumn column : columns) {
      cells.add(Cells.isUnsent(row, at) ? "?" : String.valueOf(Values.of(column.type(), row, at)));
      at = Cells.next(row, at);
    }
    if (at != row.length) {
      throw new AssertionError("The row has more cells than columns");
    }
    return cells.toString();
  }

  Source.Survey survey() {
    return source.survey(lakeId, name -> true);
  }

  SourceTable describe(String name) {
    return survey().tables().stream().filter(t -> t.name().name().equals(name)).findAny().get();
  }

  Follower start() {
    attach();
    return this;
  }

  /** Attaches at the last position and follows every table; returns the gap, if any. */
  String attach() {
    stop();
    List<TableName> tables = survey().tables().stream().map(SourceTable::name).toList();
    Source.Attachment attachment = source.attach(lakeId, tables, position, Map.of());
    position = attachment.start();
    source
        .follow(lakeId, tables.stream().filter(t -> !signatures.containsKey(t)).toList())
        .forEach((table, signed) -> signatures.put(table, signed.signature()));
    stream = source.stream(lakeId, position);
    return attachment.gap();
  }

  void stop() {
    if (stream != null) {
      stream.close();
    }
    stream = null;
    inTransaction = false;
  }

  /** Returns the events up to the head of the log that have not been returned before. */
  List<String> drain() {
    return drainTo(source.headOrder());
  }

  List<String> drainTo(long order) {
    Instant deadline = Instant.now().plus(Duration.ofMinutes(2));
    while (position.order() < order) {
      if (Instant.now().isAfter(deadline)) {
        throw new AssertionError("The stream stays at " + position);
      }
      stream.poll(this);
    }
    List<String> drained = List.copyOf(events);
    events.clear();
    return drained;
  }

  /** Returns the drifts that are gaps, and keeps the new signatures. */
  Map<String, Source.Drift> audit() {
    Map<String, Source.Drift> gaps = new HashMap<>();
    source
        .audit(lakeId, signatures)
        .forEach(
            (table, drift) -> {
              signatures.put(table, drift.signature());
              if (drift.gap() != null) {
                gaps.put(table.name(), drift);
              }
            });
    return gaps;
  }

  List<String> copy(String name) {
    SourceTable table = describe(name);
    Rows rows = new Rows(table.columns());
    for (String chunk : source.planCopy(table.name())) {
      source.copyChunk(table.name(), table.columns(), chunk, rows);
    }
    return rows.texts;
  }

  Rows copyExactly(String name) {
    SourceTable table = describe(name);
    Rows rows = new Rows(table.columns());
    source.copyExactly(table.name(), table.columns(), rows);
    return rows;
  }

  @Override
  public void begin(Stamp transaction) {
    if (inTransaction || transaction.order() <= position.order()) {
      throw new AssertionError(transaction + " does not follow " + position);
    }
    inTransaction = true;
    transactions.add(transaction);
  }

  @Override
  public void change(
      TableName table, List<SourceColumn> columns, Op op, byte[] before, byte[] after) {
    if (!inTransaction) {
      throw new AssertionError("A change outside a transaction");
    }
    events.add(
        op.code()
            + " "
            + table.name()
            + (before == null ? "" : " " + text(columns, before))
            + (after == null ? "" : " " + text(columns, after)));
  }

  @Override
  public Map<TableName, Followed> followed() {
    return Map.of();
  }

  @Override
  public void signed(TableName table, String signature) {}

  @Override
  public void gap(TableName table, String reason) {
    events.add("gap " + reason);
  }

  @Override
  public void reached(Position next) {
    long last = inTransaction ? transactions.get(transactions.size() - 1).order() : 0;
    if (next.order() <= position.order() || next.order() < last) {
      throw new AssertionError(next + " is not ahead");
    }
    inTransaction = false;
    position = next;
  }

  @Override
  public void close() {
    stop();
    source.close();
  }

  /** Keeps the rows of a read as text. */
  static final class Rows implements RowSink {
    final List<String> texts = new ArrayList<>();
    private final List<SourceColumn> columns;
    Stamp stamp;
    Consumer<byte[]> onRow = row -> {};

    Rows(List<SourceColumn> columns) {
      this.columns = columns;
    }

    @Override
    public void begin(Stamp read) {
      stamp = read;
    }

    @Override
    public void row(byte[] row) {
      onRow.accept(row);
      texts.add(text(columns, row));
    }
  }
}
