package dev.laketail.pipeline.derive;

import dev.laketail.lake.parquet.ColumnChunk;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where shards put their rows. Thread-safe. */
interface Output {
  /** Writes rows that were read together, and notes in each state where it went. */
  void writeSnapshot(List<RowState> states, @Nullable List<ColumnChunk> encoded);

  /** Writes the rows that are still unwritten, and notes in each state where it went. */
  void writeChanged(Collection<RowState> states);

  void writeClosed(List<Version> closed);
}
