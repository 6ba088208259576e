package dev.laketail.pipeline.store;

import dev.laketail.pipeline.support.LocalFile;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Entries in the order of their writing. Appends are system calls, so that a full disk is an error
 * and not a signal; full segments are read through memory maps.
 *
 * <pre>
 * file  = [one unused byte, so that no entry is at zero] entry*
 * entry = [key length: 1] [head length: 4] [row length: 4] key head row
 * </pre>
 */
final class EntryLog implements AutoCloseable {
  static final long START = 1;

  private static final int HEADER_BYTES = 9;
  private static final int SEGMENT_BITS = 25;
  private static final int SEGMENT_BYTES = 1 << SEGMENT_BITS;
  private static final int BUFFER_BYTES = 256 << 10;
  private static final ByteBuffer NO_BUFFER = ByteBuffer.allocate(0);

  private final LocalFile file;
  private final List<MappedByteBuffer> segments = new ArrayList<>();

  /** The start of the entry last read: its header and key, and often all the rest. */
  private final byte[] window = new byte[192];

  private final ByteBuffer header = ByteBuffer.wrap(window);
  private long windowAt;
  private int windowBytes;
  private ByteBuffer unwritten = NO_BUFFER;
  private long written;

  /** Keeps the first {@code length} bytes of the file. */
  EntryLog(LocalFile file, long length) {
    this.file = file;
    file.write(0, new byte[1], 0, 1);
    file.truncate(length);
    written = length;
  }

  long length() {
    return written + unwritten.position();
  }

  long append(Entry entry) {
    long offset = length();
    byte[] key = entry.key().bytes();
    makeRoom(HEADER_BYTES);
    unwritten.put((byte) key.length).putInt(entry.head().length).putInt(entry.row().length);
    append(key);
    append(entry.head());
    append(entry.row());
    return offset;
  }

  boolean hasKey(long offset, Key key) {
    look(offset);
    return Arrays.equals(
        window, HEADER_BYTES, HEADER_BYTES + window[0], key.bytes(), 0, key.bytes().length);
  }

  Key keyAt(long offset) {
    look(offset);
    return new Key(part(HEADER_BYTES, window[0]));
  }

  Entry read(long offset, Key key) {
    look(offset);
    int headAt = HEADER_BYTES + window[0];
    int headLength = header.getInt(1);
    return new Entry(key, part(headAt, headLength), part(headAt + headLength, header.getInt(5)));
  }

  /** Loads the first cache lines of the entries that are mapped, and returns no meaningful sum. */
  long touch(long[] offsets, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      int number = (int) (offsets[i] >>> SEGMENT_BITS);
      int at = (int) offsets[i] & (SEGMENT_BYTES - 1);
      if (number < segments.size() && at < SEGMENT_BYTES - window.length) {
        MappedByteBuffer segment = segments.get(number);
        sum += segment.get(at) + segment.get(at + 64) + segment.get(at + 128);
      }
    }
    return sum;
  }

  long next(long offset) {
    look(offset);
    return offset + HEADER_BYTES + window[0] + header.getInt(1) + header.getInt(5);
  }

  /** Hands everything to the system and lets go of the buffer. */
  void flush() {
    writeBuffer();
    unwritten = NO_BUFFER;
  }

  void force() {
    flush();
    file.force();
  }

  void destroy() {
    segments.clear();
    file.truncate(0);
    file.close();
  }

  @Override
  public void close() {
    file.close();
  }

  private void append(byte[] bytes) {
    makeRoom(bytes.length);
    if (bytes.length <= unwritten.remaining()) {
      unwritten.put(bytes);
    } else {
      file.write(written, bytes, 0, bytes.length);
      written += bytes.length;
    }
  }

  private void makeRoom(int bytes) {
    if (unwritten.remaining() < bytes) {
      writeBuffer();
      if (unwritten.capacity() < BUFFER_BYTES) {
        unwritten = ByteBuffer.allocate(Math.max(4096, unwritten.capacity() * 4));
      }
    }
  }

  @SuppressWarnings("ByteBufferBackingArray")
  private void writeBuffer() {
    if (unwritten.position() > 0) {
      file.write(written, unwritten.array(), 0, unwritten.position());
      written += unwritten.position();
      unwritten.clear();
    }
  }

  private void look(long offset) {
    if (offset != windowAt) {
      windowBytes = (int) Math.min(window.length, length() - offset);
      copy(offset, window, windowBytes);
      windowAt = offset;
    }
  }

  private byte[] part(int start, int length) {
    if (length <= windowBytes - start) {
      return Arrays.copyOfRange(window, start, start + length);
    }
    byte[] part = new byte[length];
    copy(windowAt + start, part, length);
    return part;
  }

  private void copy(long from, byte[] to, int length) {
    for (int done = 0; done < length; ) {
      long at = from + done;
      int segment = (int) (at >>> SEGMENT_BITS);
      int count = length - done;
      if (at >= written) {
        unwritten.get((int) (at - written), to, done, count);
      } else if (segment < written >>> SEGMENT_BITS) {
        int inSegment = (int) at & (SEGMENT_BYTES - 1);
        count = Math.min(count, SEGMENT_BYTES - inSegment);
        segment(segment).get(inSegment, to, done, count);
      } else {
        count = (int) Math.min(count, written - at);
        file.read(at, to, done, count);
      }
      done += count;
    }
  }

  private MappedByteBuffer segment(int number) {
    while (segments.size() <= number) {
      segments.add(file.map((long) segments.size() << SEGMENT_BITS, SEGMENT_BYTES));
    }
    return segments.get(number);
  }
}
