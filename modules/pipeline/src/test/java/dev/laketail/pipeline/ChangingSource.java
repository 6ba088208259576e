package dev.laketail.pipeline;

import static dev.laketail.pipeline.ChangingTable.ID;
import static dev.laketail.pipeline.ChangingTable.PARENT;
import static dev.laketail.pipeline.ChangingTable.SLOTS;

import dev.laketail.core.LaketailException;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.LogListener;
import dev.laketail.core.source.LogStream;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Reference;
import dev.laketail.core.source.RowSink;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import dev.laketail.pipeline.ChangingDatabase.Commit;
import dev.laketail.pipeline.ChangingTable.Event;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/** The contract of a source over a {@link ChangingDatabase}, which goes on whenever it is asked. */
final class ChangingSource implements Source {
  private static final int CHUNK_SLOTS = SLOTS / 3;

  /** The tables that were read whole, once for each time. */
  final List<String> wholeReads = new CopyOnWriteArrayList<>();

  /** Happens when a table is about to be read whole. */
  volatile Runnable beforeWholeRead = () -> {};

  private final ChangingDatabase database;
  private final Faults faults;

  ChangingSource(ChangingDatabase database, Faults faults) {
    this.database = database;
    this.faults = faults;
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
  public Survey survey(String lakeId, Predicate<TableName> selected) {
    return new Survey(tables(selected), List.of());
  }

  @Override
  public List<SourceTable> tables(Predicate<TableName> wanted) {
    synchronized (database) {
      return database.tables().stream()
          .map(ChangingTable::shape)
          .filter(shape -> shape.exists() && wanted.test(shape.table()))
          .map(Shape::describe)
          .toList();
    }
  }

  @Override
  public Attachment attach(
      String lakeId, List<TableName> names, Position stored, Map<TableName, Position> ahead) {
    synchronized (database) {
      if (stored == null || stored.order() >= database.purged) {
        return new Attachment(stored == null ? head() : stored, null, false);
      }
      Gap.Kind kind = stored.order() < database.foreignSince ? Gap.Kind.FOREIGN : Gap.Kind.LOST;
      return new Attachment(head(), new Gap(kind, "The log is gone."), false);
    }
  }

  @Override
  public Map<TableName, Signed> follow(String lakeId, List<TableName> names) {
    Map<TableName, Signed> signed = new HashMap<>();
    synchronized (database) {
      for (TableName name : names) {
        Shape shape = database.table(name).shape();
        signed.put(name, new Signed(shape.describe(), shape.signature(), head()));
      }
    }
    return signed;
  }

  @Override
  public Map<TableName, Rejoined> rejoin(String lakeId, Map<TableName, String> signatures) {
    Map<TableName, Rejoined> rejoined = new HashMap<>();
    synchronized (database) {
      database.meanwhile(2);
      signatures.forEach(
          (name, signature) -> {
            Shape now = database.table(name).shape();
            Shape old = database.table(name).signedAs(signature);
            rejoined.put(
                name,
                new Rejoined(
                    now.signature(), now.exists() ? now.definitionSince(old) : null, head(), null));
          });
    }
    return rejoined;
  }

  @Override
  public Map<TableName, Drift> audit(String lakeId, Map<TableName, String> signatures) {
    faults.maybeDisconnect();
    Map<TableName, Drift> drifts = new HashMap<>();
    synchronized (database) {
      signatures.forEach(
          (name, signature) -> {
            Shape now = database.table(name).shape();
            Shape old = database.table(name).signedAs(signature);
            Gap gap = now.gapSince(old);
            if (gap != null && gap.kind().detaches()) {
              drifts.put(name, new Drift(signature, null, gap, headOrder()));
            } else if (now.version() > old.version()) {
              drifts.put(
                  name, new Drift(now.signature(), now.definitionSince(old), gap, headOrder()));
            }
          });
    }
    return drifts;
  }

  @Override
  public List<Reference> referencesTo(TableName parent) {
    synchronized (database) {
      return parent.equals(database.middle.name)
          ? List.of(
              new Reference(
                  database.leaf.name,
                  List.of(database.leaf.shape().field(PARENT).name()),
                  List.of(database.middle.shape().field(ID).name())))
          : List.of();
    }
  }

  @Override
  public Set<TableName> withMovedColumns(Map<TableName, String> signatures) {
    Set<TableName> moved = new HashSet<>(signatures.keySet());
    synchronized (database) {
      moved.removeIf(
          name -> {
            ChangingTable table = database.table(name);
            Shape old = table.signedAs(signatures.get(name));
            return table.shapes.stream().skip(old.version()).allMatch(now -> now.keepsNamesOf(old));
          });
    }
    return moved;
  }

  @Override
  public long headOrder() {
    return database.headOrder();
  }

  @Override
  public LogStream stream(String lakeId, Position from) {
    return new LogStream() {
      private int next = (int) (from.order() / 10);
      private int event = -1;

      @Override
      public void poll(LogListener listener) {
        faults.maybeDisconnect();
        for (int steps = 1 + next % 37; steps > 0; steps--, event++) {
          Commit commit = commitAt(next);
          if (commit == null) {
            LockSupport.parkNanos(1_000_000);
            return;
          }
          if (event < 0) {
            listener.begin(commit.stamp());
          } else if (event < commit.events().size()) {
            deliver(commit.events().get(event), commit.stamp().order(), listener);
          } else {
            next++;
            event = -2;
            listener.reached(new Position(commit.stamp().order(), ""));
          }
        }
      }

      @Override
      public void acknowledge(Position position) {
        faults.step();
        database.meanwhile(1);
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public List<String> planCopy(TableName table) {
    wholeReads.add(table.name());
    beforeWholeRead.run();
    return List.of("0", "1", "2");
  }

  @Override
  public void copyChunk(TableName table, List<SourceColumn> columns, String chunk, RowSink sink) {
    int first = Integer.parseInt(chunk) * CHUNK_SLOTS;
    read(table, columns, first, first + CHUNK_SLOTS, false, (shape, row) -> true, sink);
  }

  @Override
  public void copyExactly(TableName table, List<SourceColumn> columns, RowSink sink) {
    read(table, columns, 0, SLOTS, true, (shape, row) -> true, sink);
  }

  @Override
  public void copyKeys(
      TableName table,
      List<SourceColumn> columns,
      List<SourceColumn> keyColumns,
      List<byte[]> keys,
      RowSink sink) {
    BiPredicate<Shape, Map<Integer, Object>> wanted =
        (shape, row) -> {
          byte[] own = cells(shape, keyColumns, row);
          return keys.stream().anyMatch(key -> Arrays.equals(key, own));
        };
    read(table, columns, 0, SLOTS, false, wanted, sink);
  }

  @Override
  public Retention retention(String lakeId, Position stored) {
    return null;
  }

  @Override
  public List<String> teardown(String lakeId) {
    return List.of();
  }

  @Override
  public void close() {}

  private Position head() {
    return new Position(headOrder(), "");
  }

  private Commit commitAt(int index) {
    synchronized (database) {
      if (10L * index < database.purged) {
        throw new LaketailException(LaketailException.Kind.SOURCE_UNAVAILABLE, "Disconnected.");
      }
      return index < database.log.size() ? database.log.get(index) : null;
    }
  }

  private void deliver(Event event, long order, LogListener listener) {
    Shape shape = event.shape();
    TableName name = shape.table();
    if (takes(listener, name, order)) {
      announce(shape, listener);
    }
    if (event.op() != null) {
      listener.change(name, shape.columns(), event.op(), event.before(), event.after());
    } else if (event.before() != null && takes(listener, name, order)) {
      listener.cascaded(name, List.of(shape.field(PARENT).column()), event.before(), "A cascade.");
    } else if (event.before() != null) {
      listener.gap(database.leaf.name, new Gap(Gap.Kind.UNLOGGED, "A cascade."));
    }
  }

  private static boolean takes(LogListener listener, TableName table, long order) {
    LogListener.Followed followed = listener.followed().get(table);
    return followed != null && order > followed.order();
  }

  private void announce(Shape now, LogListener listener) {
    Shape old;
    synchronized (database) {
      old = database.table(now.table()).signedAs(listener.followed().get(now.table()).signature());
    }
    if (now.version() > old.version()) {
      Gap gap = now.gapSince(old);
      if (gap == null || !gap.kind().detaches()) {
        listener.signed(now.table(), now.signature(), now.definitionSince(old));
      }
      if (gap != null) {
        listener.gap(now.table(), gap);
      }
    }
  }

  private void read(
      TableName name,
      List<SourceColumn> columns,
      int fromSlot,
      int toSlot,
      boolean exact,
      BiPredicate<Shape, Map<Integer, Object>> wanted,
      RowSink sink) {
    List<byte[]> rows = new ArrayList<>();
    Stamp stamp;
    synchronized (database) {
      database.entered.add(name);
      database.meanwhile(3);
      Shape shape = database.table(name).shape();
      cells(shape, columns, Map.of());
      for (Map<Integer, Object> row : database.table(name).rows(fromSlot, toSlot)) {
        if (wanted.test(shape, row)) {
          rows.add(cells(shape, columns, row));
        }
      }
      stamp = new Stamp(exact ? headOrder() : 0, database.now(), "read");
    }
    sink.begin(stamp);
    database.meanwhile(2);
    rows.forEach(sink::row);
    faults.maybeDisconnect();
  }

  /** Goes by names, as a query does. */
  private static byte[] cells(Shape shape, List<SourceColumn> columns, Map<Integer, Object> row) {
    RowBuilder cells = new RowBuilder();
    for (SourceColumn column : columns) {
      int place = shape.exists() ? shape.columns().indexOf(column) : -1;
      if (place < 0) {
        throw new LaketailException(LaketailException.Kind.TABLE, "No column " + column + ".");
      }
      Field field = shape.fields().get(place);
      field.add(row.get(field.id()), cells);
    }
    return cells.build();
  }
}
