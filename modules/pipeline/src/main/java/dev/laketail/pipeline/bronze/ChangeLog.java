package dev.laketail.pipeline.bronze;

import dev.laketail.core.Change;
import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.pipeline.support.LocalFile;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A sequence of changes of any size: written once, then read any number of times. All but its last
 * 64 KB is in a temporary file.
 *
 * <pre>
 * change = [op: 1] [row order: 8] [has stamp: 1] ([order: 8] [time: 8] position)? before after
 * </pre>
 *
 * Position and rows are each a length of four bytes, -1 for none, and that many bytes.
 */
@SuppressWarnings("ByteBufferBackingArray")
public final class ChangeLog implements AutoCloseable {
  private static final int BUFFER_BYTES = 64 << 10;
  private static final int MAX_FIXED_BYTES = 26;
  private static final Op[] OPS = Op.values();

  private final Path folder;
  private ByteBuffer tail = ByteBuffer.allocate(1024);
  private @Nullable LocalFile file;
  private long spilled;
  private @Nullable Stamp lastStamp;

  public ChangeLog(Path spillFolder) {
    this.folder = spillFolder;
  }

  @SuppressWarnings("EnumOrdinal") // The file does not outlive the process.
  public void add(Change change) {
    Stamp stamp = change.stamp();
    boolean newStamp = !stamp.equals(lastStamp);
    makeRoom(MAX_FIXED_BYTES);
    tail.put((byte) change.op().ordinal())
        .putLong(change.rowOrder())
        .put((byte) (newStamp ? 1 : 0));
    if (newStamp) {
      tail.putLong(stamp.order()).putLong(stamp.micros());
      write(stamp.position().getBytes(StandardCharsets.UTF_8));
      lastStamp = stamp;
    }
    write(change.before());
    write(change.after());
  }

  public Cursor cursor() {
    return new Cursor();
  }

  public void forEach(Consumer<Change> consumer) {
    Cursor cursor = cursor();
    while (cursor.hasNext()) {
      consumer.accept(cursor.next());
    }
  }

  @Override
  public void close() {
    if (file != null) {
      file.close();
    }
  }

  private void write(byte @Nullable [] bytes) {
    makeRoom(Integer.BYTES);
    tail.putInt(bytes == null ? -1 : bytes.length);
    if (bytes != null) {
      makeRoom(bytes.length);
      if (bytes.length <= tail.remaining()) {
        tail.put(bytes);
      } else {
        spill(bytes, bytes.length);
      }
    }
  }

  private void makeRoom(int bytes) {
    if (tail.remaining() < bytes && tail.capacity() < BUFFER_BYTES) {
      int capacity = (int) Math.min(BUFFER_BYTES, 4L * (tail.position() + (long) bytes));
      tail = ByteBuffer.allocate(capacity).put(tail.flip());
    }
    if (tail.remaining() < bytes) {
      spill(tail.array(), tail.position());
      tail.clear();
    }
  }

  private void spill(byte[] bytes, int length) {
    if (file == null) {
      file = LocalFile.temporary(folder);
    }
    file.write(spilled, bytes, 0, length);
    spilled += length;
  }

  /** Reads the changes from the start. */
  public final class Cursor {
    private final long end = spilled + tail.position();
    private final ByteBuffer buffer = ByteBuffer.allocate((int) Math.min(end, BUFFER_BYTES)).flip();
    private long fetched;
    private @Nullable Stamp stamp;

    public boolean hasNext() {
      return buffer.hasRemaining() || fetched < end;
    }

    public Change next() {
      ensure(MAX_FIXED_BYTES);
      Op op = OPS[buffer.get()];
      long rowOrder = buffer.getLong();
      if (buffer.get() != 0) {
        long order = buffer.getLong();
        long micros = buffer.getLong();
        byte[] position = Objects.requireNonNull(read());
        stamp = new Stamp(order, micros, new String(position, StandardCharsets.UTF_8));
      }
      return new Change(op, Objects.requireNonNull(stamp), rowOrder, read(), read());
    }

    private byte @Nullable [] read() {
      ensure(Integer.BYTES);
      int length = buffer.getInt();
      if (length < 0) {
        return null;
      }
      byte[] bytes = new byte[length];
      int buffered = Math.min(length, buffer.remaining());
      buffer.get(bytes, 0, buffered);
      if (buffered < length) {
        fetch(bytes, buffered, length - buffered);
      }
      return bytes;
    }

    private void ensure(int bytes) {
      if (buffer.remaining() < bytes && fetched < end) {
        buffer.compact();
        int count = (int) Math.min(buffer.remaining(), end - fetched);
        fetch(buffer.array(), buffer.position(), count);
        buffer.position(buffer.position() + count).flip();
      }
    }

    private void fetch(byte[] to, int offset, int length) {
      int fromFile = (int) Math.max(0, Math.min(length, spilled - fetched));
      if (file != null) {
        file.read(fetched, to, offset, fromFile);
      }
      if (fromFile < length) {
        tail.get((int) (fetched + fromFile - spilled), to, offset + fromFile, length - fromFile);
      }
      fetched += length;
    }
  }
}
