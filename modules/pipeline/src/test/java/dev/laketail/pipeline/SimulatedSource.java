package dev.laketail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.Cells;
import dev.laketail.core.LaketailException;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.source.LogListener;
import dev.laketail.core.source.LogStream;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.RowSink;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import dev.laketail.pipeline.SimulatedTable.Event;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A database that is written to whenever it is asked something, and whose clock jumps back. */
final class SimulatedSource implements Source {
  private static final int CHUNK_SLOTS = 12;

  /** A transaction, and every table's rows after it. */
  record Commit(Stamp stamp, List<Event> events, Map<TableName, List<Item>> rows) {}

  final List<Commit> log = new ArrayList<>();
  final Map<TableName, SimulatedTable> tables = new LinkedHashMap<>();

  /** Bronze must hold every change after the order at which a table was first read. */
  final Map<TableName, Long> firstRead = new HashMap<>();

  int keyReads;
  private final Random random;
  private final Faults faults;
  private int spontaneous;
  private long acknowledged;
  private long micros = 1_800_000_000_000_000L;

  SimulatedSource(Random random, Faults faults) {
    this.random = random;
    this.faults = faults;
  }

  synchronized void create(String name, SimulatedTable.Kind kind) {
    SimulatedTable table = new SimulatedTable(name, kind, random);
    tables.put(table.name, table);
    append(List.of());
  }

  synchronized void write(int transactions) {
    List<SimulatedTable> all = List.copyOf(tables.values());
    for (int i = 0; i < transactions; i++) {
      List<Event> events = new ArrayList<>();
      int changes = random.nextInt(8) == 0 ? random.nextInt(80) : random.nextInt(5);
      for (int change = 0; change <= changes; change++) {
        all.get(random.nextInt(all.size())).change(events);
      }
      append(events);
    }
  }

  /** Lets this many transactions commit at random moments while the pipeline works. */
  synchronized void keepWriting(int transactions) {
    spontaneous = transactions;
  }

  private void append(List<Event> events) {
    micros += random.nextInt(1000) - 200;
    Map<TableName, List<Item>> rows = new HashMap<>();
    tables.forEach((name, table) -> rows.put(name, table.rows()));
    long order = 10L * (log.size() + 1);
    log.add(new Commit(new Stamp(order, micros, "at " + order), events, rows));
  }

  private void meanwhile(int most) {
    int count = Math.min(spontaneous, random.nextInt(most + 1));
    spontaneous -= count;
    write(count);
  }

  @Override
  public String describe() {
    return "the simulation";
  }

  @Override
  public boolean isSourceOf(String lakeId, Position stored) {
    return true;
  }

  @Override
  public synchronized Survey survey(String lakeId, Predicate<TableName> selected) {
    return new Survey(tables(selected), List.of());
  }

  @Override
  public synchronized List<SourceTable> tables(Predicate<TableName> wanted) {
    return tables.values().stream()
        .filter(table -> wanted.test(table.name))
        .map(SimulatedTable::describe)
        .toList();
  }

  @Override
  public synchronized Attachment attach(
      String lakeId, List<TableName> names, Position stored, Map<TableName, Position> ahead) {
    assertThat(acknowledged).isLessThanOrEqualTo(stored == null ? 0 : stored.order());
    return new Attachment(stored == null ? new Position(headOrder(), "") : stored, null, false);
  }

  @Override
  public synchronized Map<TableName, Signed> follow(String lakeId, List<TableName> names) {
    meanwhile(2);
    return tables(names::contains).stream()
        .collect(
            Collectors.toMap(
                SourceTable::name, table -> new Signed(table, "", new Position(headOrder(), ""))));
  }

  @Override
  public Map<TableName, Rejoined> rejoin(String lakeId, Map<TableName, String> signatures) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Map<TableName, Drift> audit(String lakeId, Map<TableName, String> signatures) {
    faults.maybeDisconnect();
    return Map.of();
  }

  @Override
  public synchronized long headOrder() {
    return 10L * log.size();
  }

  @Override
  public LogStream stream(String lakeId, Position from) {
    return new LogStream() {
      private int next = (int) (from.order() / 10);
      private int event = -1;

      @Override
      public void poll(LogListener listener) {
        faults.maybeDisconnect();
        for (int steps = 1 + next % 37; steps > 0; steps--) {
          Commit commit = commitAt(next);
          if (commit == null) {
            Thread.yield();
            return;
          }
          if (event < 0) {
            listener.begin(commit.stamp());
          } else if (event < commit.events().size()) {
            Event each = commit.events().get(event);
            listener.change(each.table(), Item.COLUMNS, each.op(), each.before(), each.after());
          } else {
            next++;
            event = -2;
            listener.reached(new Position(commit.stamp().order(), ""));
          }
          event++;
        }
      }

      @Override
      public void acknowledge(Position position) {
        faults.step();
        acknowledgeUpTo(position.order());
        faults.step();
      }

      @Override
      public void close() {}
    };
  }

  private synchronized Commit commitAt(int index) {
    return index < log.size() ? log.get(index) : null;
  }

  private synchronized void acknowledgeUpTo(long order) {
    acknowledged = Math.max(acknowledged, order);
    meanwhile(1);
  }

  @Override
  public synchronized List<String> planCopy(TableName table) {
    firstRead.putIfAbsent(table, headOrder());
    return IntStream.range(0, SimulatedTable.SLOTS / CHUNK_SLOTS).mapToObj(i -> "" + i).toList();
  }

  @Override
  public void copyChunk(TableName table, List<SourceColumn> columns, String chunk, RowSink sink) {
    if (faults.happens(30)) {
      throw new LaketailException(LaketailException.Kind.COPY_OUTDATED, "rewritten");
    }
    int first = Integer.parseInt(chunk) * CHUNK_SLOTS;
    read(table, first, first + CHUNK_SLOTS, false, row -> true, sink);
  }

  @Override
  public void copyExactly(TableName table, List<SourceColumn> columns, RowSink sink) {
    read(table, 0, SimulatedTable.SLOTS, true, row -> true, sink);
  }

  @Override
  public void copyKeys(
      TableName table,
      List<SourceColumn> columns,
      List<SourceColumn> keyColumns,
      List<byte[]> keys,
      RowSink sink) {
    keyReads++;
    List<Long> ids = keys.stream().map(key -> Cells.longValue(key, 0)).toList();
    read(table, 0, SimulatedTable.SLOTS, false, row -> ids.contains(row.id()), sink);
  }

  private void read(
      TableName table, int from, int to, boolean exact, Predicate<Item> wanted, RowSink sink) {
    List<Item> rows;
    Stamp stamp;
    synchronized (this) {
      firstRead.putIfAbsent(table, headOrder());
      meanwhile(4);
      rows = tables.get(table).rows(from, to);
      stamp = new Stamp(exact ? headOrder() : 0, ++micros, "read");
      meanwhile(2);
    }
    sink.begin(stamp);
    rows.stream().filter(wanted).forEach(row -> sink.row(row.cells(true)));
    faults.maybeDisconnect();
  }

  @Override
  public Retention retention(String lakeId, Position stored) {
    return null;
  }

  @Override
  public Set<TableName> withMovedColumns(Map<TableName, String> signatures) {
    return Set.of();
  }

  @Override
  public List<String> teardown(String lakeId) {
    return List.of();
  }

  @Override
  public void close() {}
}
