package dev.laketail.pipeline.derive;

import dev.laketail.lake.DataWriter;
import dev.laketail.lake.FileSet;
import dev.laketail.lake.Partition;
import dev.laketail.lake.PositionDeletes;
import dev.laketail.lake.TableFiles;
import dev.laketail.lake.parquet.ChunkEncoder;
import dev.laketail.lake.parquet.ColumnChunk;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The files that one step adds to silver, or to history. Thread-safe. */
final class Layer {
  private final TableFiles table;
  private final FileNumbers numbers;
  private final DataWriter unpartitioned;
  private final PartitionFiles partitioned;
  private final List<ColumnDescriptor> sourceColumns;
  private final List<ColumnDescriptor> ownColumns;
  private final Map<String, Integer> written = new ConcurrentHashMap<>();

  /** Rows of one partition. Their columns are encoded at most once, for all layers. */
  static final class Rows {
    private final Partition partition;
    private final byte[][] cells;
    private @Nullable List<ColumnChunk> encoded;

    Rows(Partition partition, byte[][] cells, @Nullable List<ColumnChunk> encoded) {
      this.partition = partition;
      this.cells = cells;
      this.encoded = encoded;
    }
  }

  Layer(
      TableFiles table,
      List<String> columns,
      int sourceColumnCount,
      FileNumbers numbers,
      Workshop workshop) {
    MessageType schema = table.fileSchema(columns);
    List<ColumnDescriptor> leaves = schema.getColumns();
    this.table = table;
    this.numbers = numbers;
    this.sourceColumns = leaves.subList(0, sourceColumnCount);
    this.ownColumns = leaves.subList(sourceColumnCount, leaves.size());
    this.unpartitioned = new DataWriter(table, schema);
    this.partitioned =
        new PartitionFiles(
            table,
            schema,
            (cells, own) -> encode(new Rows(Partition.NONE, cells, null), own),
            workshop);
  }

  // Locator bits: [file number: 31][row position: 32].
  static long locator(int file, int position) {
    return ((long) file << 32) | position;
  }

  static int fileOf(long locator) {
    return (int) (locator >>> 32);
  }

  static int positionOf(long locator) {
    return (int) locator;
  }

  /** Appends rows and returns the locator of the first; the others follow it. */
  long append(Rows rows, byte[][] ownCells) {
    DataWriter.Placement placed =
        table.spec().isPartitioned()
            ? partitioned.append(rows.partition, rows.cells, ownCells)
            : unpartitioned.append(ownCells.length, encode(rows, ownCells));
    int file =
        written.computeIfAbsent(
            placed.file(), location -> numbers.add(table, location, rows.partition));
    return locator(file, placed.firstPosition());
  }

  List<DataFile> closeFiles() {
    return table.spec().isPartitioned() ? partitioned.finish() : unpartitioned.finish();
  }

  /** Takes the dead positions of each file, by its number. */
  FileSet finish(Map<Integer, RoaringBitmap> dead) {
    Map<Partition, SortedMap<String, RoaringBitmap>> byPartition = new HashMap<>();
    dead.forEach(
        (number, positions) -> {
          ContentFile<?> file = numbers.get(table, number);
          byPartition
              .computeIfAbsent(Partition.copyOf(file.partition()), partition -> new TreeMap<>())
              .merge(file.location(), positions, (some, more) -> RoaringBitmap.or(some, more));
        });
    return new FileSet(
        closeFiles(),
        byPartition.entrySet().stream()
            .map(entry -> PositionDeletes.write(table, entry.getKey(), entry.getValue()))
            .toList());
  }

  void discard() {
    partitioned.discard();
    unpartitioned.discard();
  }

  private List<ColumnChunk> encode(Rows rows, byte[][] ownCells) {
    if (rows.encoded == null) {
      rows.encoded = ChunkEncoder.encode(sourceColumns, rows.cells);
    }
    List<ColumnChunk> chunks = new ArrayList<>(rows.encoded);
    chunks.addAll(ChunkEncoder.encode(ownColumns, ownCells));
    return chunks;
  }
}
