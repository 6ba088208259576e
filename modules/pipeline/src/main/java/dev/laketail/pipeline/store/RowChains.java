package dev.laketail.pipeline.store;

import dev.laketail.pipeline.support.LocalFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Any number of lists of rows in one temporary file; each row points to the one before it. */
public final class RowChains implements AutoCloseable {
  private final EntryLog log;

  /** One list. */
  public static final class Chain {
    private long last;
    private int rows;
    private long bytes;

    public int rows() {
      return rows;
    }

    public long bytes() {
      return bytes;
    }
  }

  public RowChains(Path spillFolder) {
    log = new EntryLog(LocalFile.temporary(spillFolder), EntryLog.START);
  }

  public void add(Chain chain, byte[] head, byte[] row) {
    Key link = new Key(ByteBuffer.allocate(Long.BYTES).putLong(chain.last).array());
    chain.last = log.append(new Entry(link, head, row));
    chain.rows++;
    chain.bytes += head.length + row.length;
  }

  /** Visits a list's rows in the order of their adding. */
  public void forEach(Chain chain, Consumer<Entry> visitor) {
    long[] offsets = new long[chain.rows];
    long offset = chain.last;
    for (int i = offsets.length - 1; i >= 0; i--) {
      offsets[i] = offset;
      offset = ByteBuffer.wrap(log.keyAt(offset).bytes()).getLong();
    }
    for (long each : offsets) {
      visitor.accept(log.read(each, log.keyAt(each)));
    }
  }

  @Override
  public void close() {
    log.destroy();
  }
}
