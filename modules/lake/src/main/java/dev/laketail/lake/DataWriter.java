package dev.laketail.lake;

import dev.laketail.lake.parquet.ColumnChunk;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Appends row groups to the new data files of an unpartitioned table. Thread-safe. */
public final class DataWriter {
  private final TableFiles table;
  private final MessageType schema;
  private final List<DataFile> finished = new ArrayList<>();
  private @Nullable OpenDataFile open;

  /** Where some rows begin. */
  public record Placement(String file, int firstPosition) {}

  public DataWriter(TableFiles table, MessageType schema) {
    this.table = table;
    this.schema = schema;
  }

  public synchronized Placement append(int rows, List<ColumnChunk> chunks) {
    if (open == null) {
      open = new OpenDataFile(table, schema, Partition.NONE, table.newLocation(""));
    }
    Placement placement = new Placement(open.location(), open.rows());
    open.append(rows, chunks);
    if (open.isFull()) {
      finish();
    }
    return placement;
  }

  /** Closes the open file and returns every file so far. More may be appended afterwards. */
  public synchronized List<DataFile> finish() {
    if (open != null) {
      finished.add(open.finish());
      open = null;
    }
    return List.copyOf(finished);
  }

  /** Deletes all that was written. Only for files that no commit was ever asked to take. */
  public synchronized void discard() {
    finished.forEach(file -> table.delete(file.location()));
    finished.clear();
    if (open != null) {
      open.discard();
      open = null;
    }
  }
}
