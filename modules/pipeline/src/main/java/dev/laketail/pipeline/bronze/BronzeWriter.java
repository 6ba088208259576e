package dev.laketail.pipeline.bronze;

import dev.laketail.core.Change;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.Stamp;
import dev.laketail.core.Values;
import dev.laketail.lake.DataWriter;
import dev.laketail.lake.FileSet;
import dev.laketail.lake.TableFiles;
import dev.laketail.lake.parquet.ChunkEncoder;
import dev.laketail.lake.parquet.ColumnChunk;
import dev.laketail.pipeline.schema.Layout;
import java.util.ArrayList;
import java.util.List;

/** Writes the files of one batch, which {@link BronzeTable#commit} then takes. */
public final class BronzeWriter {
  private static final byte[] NO_CELLS = {};

  private final BronzeLayout layout;
  private final DataWriter files;
  private final CellNotes notes;
  private final RowBuilder row = new RowBuilder();
  private final long batch;
  private final long ingestedMicros = Values.nowMicros();
  private long records;
  private int largestRowBytes;

  BronzeWriter(TableFiles table, Layout columns, long batch) {
    this.layout = BronzeLayout.of(table, columns);
    this.files = new DataWriter(table, layout.file());
    this.notes = new CellNotes(columns.slots());
    this.batch = batch;
  }

  public long batch() {
    return batch;
  }

  /** Writes a row group, and returns its source columns for other layers to reuse. */
  public List<ColumnChunk> append(List<Change> changes) {
    int count = changes.size();
    byte[][] values = new byte[count][];
    byte[][] headers = new byte[count][];
    byte[][] rowOrders = new byte[count][];
    byte[][] cellNotes = new byte[count][];
    byte[][] befores = new byte[count][];
    for (int i = 0; i < count; i++) {
      Change change = changes.get(i);
      byte[] shown = change.after() != null ? change.after() : change.before();
      values[i] = shown == null ? NO_CELLS : shown;
      headers[i] =
          i > 0 && sharesHeader(changes.get(i - 1), change) ? headers[i - 1] : header(change);
      rowOrders[i] = row.addLong(change.rowOrder()).build();
      cellNotes[i] = notes.of(change);
      befores[i] = change.before();
      largestRowBytes = Math.max(largestRowBytes, change.rowBytes());
    }
    List<ColumnChunk> sourceColumns = ChunkEncoder.encode(layout.values(), values);
    List<ColumnChunk> chunks = new ArrayList<>(sourceColumns);
    chunks.addAll(ChunkEncoder.encode(layout.header(), headers));
    chunks.addAll(ChunkEncoder.encode(layout.rowOrder(), rowOrders));
    chunks.addAll(ChunkEncoder.encode(layout.notes(), cellNotes));
    chunks.addAll(ChunkEncoder.encode(layout.before(), befores));
    files.append(count, chunks);
    records += count;
    return sourceColumns;
  }

  /** Deletes the files of a batch that will not be committed. */
  public void discard() {
    files.discard();
  }

  FileSet finish() {
    return new FileSet(files.finish(), List.of());
  }

  BronzeState.Totals totals() {
    return new BronzeState.Totals(batch, records, notes.rawValues(), largestRowBytes);
  }

  private static boolean sharesHeader(Change one, Change other) {
    return one.op() == other.op()
        && one.stamp().equals(other.stamp())
        && Origin.of(one) == Origin.of(other);
  }

  private byte[] header(Change change) {
    Stamp stamp = change.stamp();
    row.addLong(stamp.order())
        .addLong(batch)
        .addString(change.op().code())
        .addLong(stamp.micros())
        .addString(stamp.position());
    return Origin.of(change).addTo(row).addLong(ingestedMicros).build();
  }
}
