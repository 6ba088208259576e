package dev.laketail.lake;

import dev.laketail.lake.parquet.ChunkFile;
import dev.laketail.lake.parquet.ColumnChunk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.parquet.schema.MessageType;

/** One data file of one partition, while its row groups are written. */
public final class OpenDataFile {
  private static final long TARGET_BYTES = 128 << 20;
  private static final int MAX_ROWS = 1 << 26;

  /** The footer stays on the heap until the end, with an entry for each column of each group. */
  private static final int MAX_CHUNKS = 10_000;

  private final TableFiles table;
  private final Partition partition;
  private final ChunkFile file;
  private int chunks;

  public OpenDataFile(TableFiles table, MessageType schema, Partition partition, String location) {
    this.table = table;
    this.partition = partition;
    this.file = table.create(location, schema);
  }

  public String location() {
    return file.location();
  }

  public int rows() {
    return file.rows();
  }

  public void append(int rows, List<ColumnChunk> columns) {
    file.append(rows, columns);
    chunks += columns.size();
  }

  public DataFile finish() {
    ChunkFile.Summary written = file.finish(table.metrics());
    return DataFiles.builder(table.spec())
        .withPath(written.location())
        .withFormat(FileFormat.PARQUET)
        .withPartition(partition)
        .withFileSizeInBytes(written.bytes())
        .withMetrics(written.metrics())
        .withSplitOffsets(written.splitOffsets())
        .build();
  }

  public void discard() {
    table.delete(file.location());
    try {
      file.abandon();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  boolean isFull() {
    return file.bytes() >= TARGET_BYTES || file.rows() >= MAX_ROWS || chunks >= MAX_CHUNKS;
  }
}
