package dev.laketail.pipeline.derive;

import dev.laketail.lake.DataWriter.Placement;
import dev.laketail.lake.OpenDataFile;
import dev.laketail.lake.Partition;
import dev.laketail.lake.TableFiles;
import dev.laketail.lake.parquet.ColumnChunk;
import dev.laketail.pipeline.store.Entry;
import dev.laketail.pipeline.store.RowChains;
import dev.laketail.pipeline.support.Groups;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.iceberg.DataFile;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * The new data files of a partitioned table. A buffer of rows has only a few for each partition, so
 * they get their positions at once but wait on disk until they fill a file. Thread-safe.
 */
final class PartitionFiles {
  static final int MAX_PARTITIONS = 10_000;

  private static final int FILE_ROWS = 1 << 20;
  private static final long FILE_ROW_BYTES = 512 << 20;

  private record Waiting(String location, RowChains.Chain rows) {}

  private final TableFiles table;
  private final MessageType schema;
  private final BiFunction<byte[][], byte[][], List<ColumnChunk>> encoder;
  private final Workshop workshop;
  private final Map<Partition, Waiting> waiting = new HashMap<>();
  private final List<DataFile> finished = new ArrayList<>();
  private @Nullable RowChains spill;

  /** The encoder takes the source's cells and the layer's own. */
  PartitionFiles(
      TableFiles table,
      MessageType schema,
      BiFunction<byte[][], byte[][], List<ColumnChunk>> encoder,
      Workshop workshop) {
    this.table = table;
    this.schema = schema;
    this.encoder = encoder;
    this.workshop = workshop;
  }

  synchronized Placement append(Partition partition, byte[][] rows, byte[][] ownCells) {
    if (spill == null) {
      spill = new RowChains(workshop.spillFolder());
    }
    Waiting file =
        waiting.computeIfAbsent(
            partition, any -> new Waiting(table.newLocation(""), new RowChains.Chain()));
    if (waiting.size() > MAX_PARTITIONS) {
      throw CannotDerive.tooManyPartitions();
    }
    Placement placement = new Placement(file.location(), file.rows().rows());
    for (int i = 0; i < rows.length; i++) {
      spill.add(file.rows(), ownCells[i], rows[i]);
    }
    if (file.rows().rows() >= FILE_ROWS || file.rows().bytes() >= FILE_ROW_BYTES) {
      write(partition, file, spill);
      waiting.remove(partition);
    }
    return placement;
  }

  /** Writes the waiting rows and returns every file so far. More may be appended afterwards. */
  synchronized List<DataFile> finish() {
    RowChains rows = spill;
    if (rows != null) {
      waiting.forEach((partition, file) -> write(partition, file, rows));
      dropWaiting();
    }
    return List.copyOf(finished);
  }

  synchronized void discard() {
    dropWaiting();
    finished.forEach(file -> table.delete(file.location()));
    finished.clear();
  }

  private void write(Partition partition, Waiting file, RowChains rows) {
    OpenDataFile out = new OpenDataFile(table, schema, partition, file.location());
    try {
      Groups<Entry> groups =
          new Groups<>(
              workshop.budget(),
              entry -> entry.row().length + entry.head().length,
              group ->
                  out.append(
                      group.size(),
                      encoder.apply(
                          group.stream().map(Entry::row).toArray(byte[][]::new),
                          group.stream().map(Entry::head).toArray(byte[][]::new))));
      rows.forEach(file.rows(), groups);
      groups.flush();
      finished.add(out.finish());
    } catch (RuntimeException | Error e) {
      out.discard();
      throw e;
    }
  }

  private void dropWaiting() {
    waiting.clear();
    if (spill != null) {
      spill.close();
      spill = null;
    }
  }
}
