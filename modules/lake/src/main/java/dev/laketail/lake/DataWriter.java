package dev.laketail.lake;

import dev.laketail.lake.parquet.ChunkFile;
import dev.laketail.lake.parquet.ColumnChunk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.parquet.schema.MessageType;

/** Appends row groups to a table's new data files, one open file per partition. Thread-safe. */
public final class DataWriter {
  private static final long TARGET_FILE_BYTES = 128 << 20;
  private static final int MAX_FILE_ROWS = 1 << 26;
  private static final int MAX_OPEN_FILES = 256;

  private final TableFiles table;
  private final MessageType schema;
  private final MetricsConfig metrics;
  private final Map<Partition, ChunkFile> open = new LinkedHashMap<>();
  private final List<DataFile> finished = new ArrayList<>();

  /** Where a row group begins. */
  public record Placement(String file, int firstPosition) {}

  public DataWriter(TableFiles table, MessageType schema) {
    this.table = table;
    this.schema = schema;
    this.metrics = table.metrics();
  }

  public synchronized Placement append(Partition partition, int rows, List<ColumnChunk> chunks) {
    ChunkFile file = open.get(partition);
    if (file == null) {
      if (open.size() == MAX_OPEN_FILES) {
        finish(open.keySet().iterator().next());
      }
      file = table.create("", schema);
      open.put(partition, file);
    }
    Placement placement = new Placement(file.location(), file.rows());
    file.append(rows, chunks);
    if (file.bytes() >= TARGET_FILE_BYTES || file.rows() >= MAX_FILE_ROWS) {
      finish(partition);
    }
    return placement;
  }

  /** Closes the open files and returns every file so far. More may be appended afterwards. */
  public synchronized List<DataFile> finish() {
    List.copyOf(open.keySet()).forEach(this::finish);
    return List.copyOf(finished);
  }

  /** Deletes all that was written. Only for files that no commit was ever asked to take. */
  public synchronized void discard() {
    for (ChunkFile file : open.values()) {
      table.delete(file.location());
      try {
        file.abandon();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    open.clear();
    finished.forEach(file -> table.delete(file.location()));
    finished.clear();
  }

  private void finish(Partition partition) {
    ChunkFile.Summary file = Objects.requireNonNull(open.get(partition)).finish(metrics);
    open.remove(partition);
    finished.add(
        DataFiles.builder(table.spec())
            .withPath(file.location())
            .withFormat(FileFormat.PARQUET)
            .withPartition(partition)
            .withFileSizeInBytes(file.bytes())
            .withMetrics(file.metrics())
            .withSplitOffsets(file.splitOffsets())
            .build());
  }
}
