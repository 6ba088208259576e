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
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.MessageType;
import org.roaringbitmap.RoaringBitmap;

/** The files that one step adds to silver, or to history. Thread-safe. */
final class Layer {
  private final TableFiles table;
  private final FileNumbers numbers;
  private final DataWriter files;
  private final List<ColumnDescriptor> sourceColumns;
  private final List<ColumnDescriptor> ownColumns;
  private final Map<String, Integer> written = new ConcurrentHashMap<>();

  Layer(TableFiles table, List<String> columns, int sourceColumnCount, FileNumbers numbers) {
    MessageType schema = table.fileSchema(columns);
    List<ColumnDescriptor> leaves = schema.getColumns();
    this.table = table;
    this.numbers = numbers;
    this.files = new DataWriter(table, schema);
    this.sourceColumns = leaves.subList(0, sourceColumnCount);
    this.ownColumns = leaves.subList(sourceColumnCount, leaves.size());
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

  List<ColumnChunk> encode(byte[][] rows) {
    return ChunkEncoder.encode(sourceColumns, rows);
  }

  /** Appends rows and returns the locator of the first; the others follow it. */
  long append(Partition partition, List<ColumnChunk> encoded, byte[][] ownCells) {
    List<ColumnChunk> chunks = new ArrayList<>(encoded);
    chunks.addAll(ChunkEncoder.encode(ownColumns, ownCells));
    DataWriter.Placement placed = files.append(partition, ownCells.length, chunks);
    int file =
        written.computeIfAbsent(placed.file(), location -> numbers.add(table, location, partition));
    return locator(file, placed.firstPosition());
  }

  void closeFiles() {
    files.finish();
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
        files.finish(),
        byPartition.entrySet().stream()
            .map(entry -> PositionDeletes.write(table, entry.getKey(), entry.getValue()))
            .toList());
  }

  void discard() {
    files.discard();
  }
}
