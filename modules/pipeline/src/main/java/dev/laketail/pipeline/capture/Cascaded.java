package dev.laketail.pipeline.capture;

import dev.laketail.core.source.SourceColumn;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The values by which a table's narrow gaps name their rows. They live only in memory: after a
 * restart, or when they grow too many, the whole table is read. Thread-safe.
 */
public final class Cascaded {
  private static final int MAX_VALUES = 200_000;
  private static final int MANY_VALUES = 10_000;

  private @Nullable Map<List<SourceColumn>, Set<ByteBuffer>> values;
  private int count;

  /** With {@code complete}, no gap is open yet. */
  public Cascaded(boolean complete) {
    values = complete ? new HashMap<>() : null;
  }

  synchronized void add(List<SourceColumn> columns, byte[] row) {
    if (values != null
        && values.computeIfAbsent(columns, any -> new HashSet<>()).add(ByteBuffer.wrap(row))
        && ++count > MAX_VALUES) {
      values = null;
    }
  }

  /**
   * Returns the rows of values for each set of columns and starts anew, or null if some are lost.
   */
  @SuppressWarnings("ByteBufferBackingArray")
  public synchronized @Nullable Map<List<SourceColumn>, List<byte[]>> take() {
    Map<List<SourceColumn>, Set<ByteBuffer>> taken = values;
    values = new HashMap<>();
    count = 0;
    if (taken == null) {
      return null;
    }
    Map<List<SourceColumn>, List<byte[]>> rows = new HashMap<>();
    taken.forEach(
        (columns, set) -> rows.put(columns, set.stream().map(ByteBuffer::array).toList()));
    return rows;
  }

  public synchronized boolean isFillingUp() {
    return values != null && count >= MANY_VALUES;
  }

  /** Says that the names of the columns so far may mean others now. */
  synchronized void outdate() {
    values = count > 0 ? null : values;
  }

  /** Says that a repair has taken values and not finished. */
  public synchronized void lose() {
    values = null;
  }
}
