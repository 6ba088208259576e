package dev.laketail.pipeline.bronze;

import static org.apache.iceberg.expressions.Expressions.and;
import static org.apache.iceberg.expressions.Expressions.equal;
import static org.apache.iceberg.expressions.Expressions.greaterThan;
import static org.apache.iceberg.expressions.Expressions.greaterThanOrEqual;
import static org.apache.iceberg.expressions.Expressions.lessThanOrEqual;
import static org.apache.iceberg.expressions.Expressions.or;

import dev.laketail.core.Cells;
import dev.laketail.core.Change;
import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.lake.TableContents;
import dev.laketail.lake.TableFiles;
import dev.laketail.lake.parquet.RowReader;
import dev.laketail.pipeline.schema.LakeColumn;
import dev.laketail.pipeline.support.Budget;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.parquet.column.ColumnDescriptor;

/** Reads a bronze table back as changes, also after others compacted it. */
public final class BronzeReader {
  private static final Map<String, Op> OPS =
      Arrays.stream(Op.values()).collect(Collectors.toMap(Op::code, op -> op));

  private final Supplier<TableContents> contents;
  private final TableFiles table;
  private final BronzeState state;
  private final BronzeLayout layout;
  private final List<LakeColumn> slots;
  private final Budget budget;
  private final Path spillFolder;

  private record Header(Op op, Stamp stamp, long batch, boolean repairs) {
    static Header of(byte[] row) {
      return new Header(
          OPS.getOrDefault(Cells.stringValue(row, Cells.offsetOf(row, 2)), Op.GAP),
          new Stamp(
              Cells.longValue(row, 0),
              Cells.longValue(row, Cells.offsetOf(row, 3)),
              Cells.stringValue(row, Cells.offsetOf(row, 4))),
          Cells.longValue(row, Cells.offsetOf(row, 1)),
          Origin.of(row, Cells.offsetOf(row, 5)) == Origin.REPAIR);
    }
  }

  BronzeReader(
      Supplier<TableContents> contents,
      TableFiles table,
      BronzeState state,
      Budget budget,
      Path spillFolder) {
    this.contents = contents;
    this.table = table;
    this.state = state;
    this.layout = BronzeLayout.of(table, state.layout());
    this.slots = state.layout().slots();
    this.budget = budget;
    this.spillFolder = spillFolder;
  }

  /** Returns a reader for each part of the first snapshot's rows, which have no order. */
  public List<Consumer<Consumer<Change>>> snapshot() {
    long order = state.copy().order();
    Predicate<Header> wanted = header -> header.op() == Op.READ && header.stamp().order() == order;
    return files(equal(BronzeLayout.COMMIT_ORDER, order)).stream()
        .<Consumer<Consumer<Change>>>map(file -> consumer -> read(file, wanted, consumer))
        .toList();
  }

  /** Reads what follows the first snapshot within these orders, in the source's order. */
  public void readOrders(long first, long last, Consumer<Change> consumer) {
    readSorted(
        and(
            greaterThanOrEqual(BronzeLayout.COMMIT_ORDER, first),
            lessThanOrEqual(BronzeLayout.COMMIT_ORDER, last)),
        header ->
            header.stamp().order() >= first
                && header.stamp().order() <= last
                && (header.op() == Op.READ || header.batch() <= state.log().batch()),
        consumer);
  }

  /** Reads the changes that arrived after a batch and up to another, in the source's order. */
  public void readBatches(long batch, long last, Consumer<Change> consumer) {
    readSorted(
        and(greaterThan(BronzeLayout.BATCH, batch), lessThanOrEqual(BronzeLayout.BATCH, last)),
        header -> header.op() != Op.READ && header.batch() > batch && header.batch() <= last,
        consumer);
  }

  private void readSorted(Expression filter, Predicate<Header> wanted, Consumer<Change> consumer) {
    if (state.totals().records() == state.copy().rows()) {
      return;
    }
    long snapshotOrder = state.copy().order();
    Predicate<Header> selected =
        wanted.and(
            header ->
                (header.stamp().order() > snapshotOrder || header.repairs())
                    && header.op() != Op.GAP
                    && header.op() != Op.SCHEMA);
    List<DataFile> candidates =
        files(
                and(
                    filter,
                    or(
                        greaterThan(BronzeLayout.COMMIT_ORDER, snapshotOrder),
                        equal(BronzeLayout.ORIGIN, "repair"))))
            .stream()
            .sorted(
                Comparator.<DataFile>comparingLong(file -> lowest(file, BronzeLayout.COMMIT_ORDER))
                    .thenComparingLong(file -> lowest(file, BronzeLayout.ROW_ORDER)))
            .toList();
    if (areInOrder(candidates)) {
      candidates.forEach(file -> read(file, selected, consumer));
      return;
    }
    try (ChangeSorter sorter = new ChangeSorter(budget, spillFolder)) {
      candidates.forEach(file -> read(file, selected, sorter));
      sorter.drain(consumer);
    }
  }

  /** Files as capture wrote them mostly are, and checking two columns is cheaper than sorting. */
  private boolean areInOrder(List<DataFile> candidates) {
    List<ColumnDescriptor> orders = List.of(layout.header().get(0), layout.rowOrder().get(0));
    byte[][] rows = new byte[1][];
    long lastOrder = Long.MIN_VALUE;
    long lastRowOrder = 0;
    for (DataFile file : candidates) {
      try (RowReader reader = table.read(file, List.of(orders))) {
        while (reader.next(rows)) {
          long order = Cells.longValue(rows[0], 0);
          long rowOrder = Cells.longValue(rows[0], Cells.next(rows[0], 0));

          if (order < lastOrder || (order == lastOrder && rowOrder <= lastRowOrder)) {
            return false;
          }
          lastOrder = order;
          lastRowOrder = rowOrder;
        }
      }
    }
    return true;
  }

  private void read(DataFile file, Predicate<Header> wanted, Consumer<Change> consumer) {
    CellNotes notes = new CellNotes(slots);
    List<List<ColumnDescriptor>> parts =
        List.of(
            layout.header().subList(0, 6),
            layout.rowOrder(),
            layout.notes(),
            layout.values(),
            layout.before());
    byte[][] rows = new byte[parts.size()][];
    byte[] lastHeader = null;
    Header header = null;
    try (RowReader reader = table.read(file, parts)) {
      while (reader.next(rows)) {
        if (header == null || !Arrays.equals(rows[0], lastHeader)) {
          lastHeader = rows[0];
          header = Header.of(lastHeader);
        }
        if (wanted.test(header)) {
          boolean hasAfter = header.op() != Op.DELETE && header.op() != Op.TRUNCATE;
          Change change =
              new Change(
                  header.op(),
                  header.stamp(),
                  Cells.longValue(rows[1], 0),
                  rows[4] == null ? null : notes.restore(rows[4], rows[2], true),
                  hasAfter ? notes.restore(rows[3], rows[2], false) : null);
          Arrays.fill(rows, null); // They may be huge.
          consumer.accept(change);
        }
      }
    }
  }

  private List<DataFile> files(Expression filter) {
    return contents
        .get()
        .dataFiles(
            filter, Set.of(fieldId(BronzeLayout.COMMIT_ORDER), fieldId(BronzeLayout.ROW_ORDER)));
  }

  private int fieldId(String column) {
    return table.schema().findField(column).fieldId();
  }

  private long lowest(DataFile file, String column) {
    Map<Integer, ByteBuffer> bounds = file.lowerBounds();
    ByteBuffer bound = bounds == null ? null : bounds.get(fieldId(column));
    return bound == null ? 0 : Conversions.<Long>fromByteBuffer(Types.LongType.get(), bound);
  }
}
