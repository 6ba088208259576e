package dev.laketail.pipeline.store;

import dev.laketail.pipeline.support.LocalFile;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;

/**
 * The slots of a hash table in a mapped file. Each has 48 bits of its key's hash, the offset of the
 * key's entry, and the offset to go back to if that entry is never committed.
 *
 * <pre>
 * slot = [upper hash: 24][offset: 40] [lower hash: 24][fallback offset: 40]
 * </pre>
 */
final class Slots {
  static final int BYTES = 16;

  private static final int OFFSET_BITS = 40;
  private static final long OFFSET_MASK = (1L << OFFSET_BITS) - 1;
  private static final int SEGMENT_SLOT_BITS = 26;

  private final LocalFile file;
  private final MappedByteBuffer[] segments;
  private final long count;

  /** Maps a file whose size is a power of two. */
  Slots(LocalFile file) {
    this.file = file;
    this.count = file.size() / BYTES;
    long segmentBytes = Math.min(count, 1L << SEGMENT_SLOT_BITS) * BYTES;
    segments = new MappedByteBuffer[(int) (count * BYTES / segmentBytes)];
    for (int i = 0; i < segments.length; i++) {
      segments[i] = file.map(i * segmentBytes, segmentBytes);
      segments[i].order(ByteOrder.LITTLE_ENDIAN);
    }
  }

  /** Writes the zeros out, so that a full disk shows here and not as a fault in the map. */
  static Slots create(LocalFile file, long count) {
    byte[] zeros = new byte[(int) Math.min(count * BYTES, 1 << 20)];
    file.truncate(0);
    for (long at = 0; at < count * BYTES; at += zeros.length) {
      file.write(at, zeros, 0, zeros.length);
    }
    return new Slots(file);
  }

  /** Never zero in its upper half, which would look like a free slot. */
  static long tag(Key key) {
    long tag = key.hash() >>> 16;
    return tag >>> 24 == 0 ? tag | 1L << 24 : tag;
  }

  LocalFile file() {
    return file;
  }

  long count() {
    return count;
  }

  long home(long tag) {
    return tag & (count - 1);
  }

  long after(long slot) {
    return (slot + 1) & (count - 1);
  }

  boolean isFree(long slot) {
    return word(slot, 0) == 0;
  }

  long tagAt(long slot) {
    return (word(slot, 0) >>> OFFSET_BITS << 24) | (word(slot, 8) >>> OFFSET_BITS);
  }

  long offset(long slot) {
    return word(slot, 0) & OFFSET_MASK;
  }

  long fallback(long slot) {
    return word(slot, 8) & OFFSET_MASK;
  }

  /** Writes the fallback first, so that the process may die between the two words. */
  void set(long slot, long tag, long offset, long fallback) {
    if (offset > OFFSET_MASK) {
      throw new IllegalStateException("a shard of the cache holds at most 1 TiB");
    }
    MappedByteBuffer segment = segments[(int) (slot >>> SEGMENT_SLOT_BITS)];
    segment.putLong(start(slot) + 8, (tag << OFFSET_BITS) | fallback);
    VarHandle.storeStoreFence();
    segment.putLong(start(slot), (tag >>> 24 << OFFSET_BITS) | offset);
  }

  void force() {
    for (MappedByteBuffer segment : segments) {
      segment.force();
    }
  }

  void destroy() {
    file.truncate(0);
    file.close();
  }

  private long word(long slot, int part) {
    return segments[(int) (slot >>> SEGMENT_SLOT_BITS)].getLong(start(slot) + part);
  }

  private static int start(long slot) {
    return ((int) slot & ((1 << SEGMENT_SLOT_BITS) - 1)) * BYTES;
  }
}
