package dev.laketail.pipeline.derive;

import dev.laketail.core.Stamp;
import dev.laketail.pipeline.store.Entry;
import dev.laketail.pipeline.store.Key;
import java.nio.ByteBuffer;

/** What derive knows of one key: its row, and where that is in silver and in history. */
final class RowState {
  /** In place of a locator: there is no such row, or it is still to be written. */
  static final long NOWHERE = -1;

  static final long UNWRITTEN = -2;

  private static final int HEAD_BYTES = 1 + 5 * Long.BYTES;
  private static final int LIVE = 1;
  private static final int READ = 2;
  private static final byte[] NO_ROW = {};

  Key key;

  /** The last values; those of a deleted key are kept only until they are written. */
  byte[] row = NO_ROW;

  boolean live;
  long silverAt = NOWHERE;
  long historyAt = NOWHERE;
  long lastOrder;

  /** For silver's row, and so only until that is written. */
  long lastMicros;

  /** When the open version began, or the key was deleted. */
  long versionMicros = Long.MIN_VALUE;

  long versionOrder;
  boolean versionWasRead;

  RowState(Key key) {
    this.key = key;
  }

  /** Starts the state of a row that the first snapshot has read. */
  static RowState read(Key key, byte[] row, Stamp stamp) {
    RowState state = new RowState(key);
    state.row = row;
    state.live = true;
    state.lastOrder = stamp.order();
    state.lastMicros = stamp.micros();
    state.versionOrder = stamp.order();
    state.versionMicros = stamp.micros();
    state.versionWasRead = true;
    return state;
  }

  static RowState of(Entry entry) {
    RowState state = new RowState(entry.key());
    ByteBuffer head = ByteBuffer.wrap(entry.head());
    int flags = head.get();
    state.row = entry.row();
    state.live = (flags & LIVE) != 0;
    state.versionWasRead = (flags & READ) != 0;
    state.silverAt = head.getLong();
    state.historyAt = head.getLong();
    state.lastOrder = head.getLong();
    state.versionMicros = head.getLong();
    state.versionOrder = head.getLong();
    return state;
  }

  Entry toEntry() {
    byte[] head = new byte[HEAD_BYTES];
    ByteBuffer.wrap(head)
        .put((byte) ((live ? LIVE : 0) | (versionWasRead ? READ : 0)))
        .putLong(silverAt)
        .putLong(historyAt)
        .putLong(lastOrder)
        .putLong(versionMicros)
        .putLong(versionOrder);
    return new Entry(key, head, live ? row : NO_ROW);
  }

  boolean hasStampsOf(RowState other) {
    return live == other.live
        && lastOrder == other.lastOrder
        && lastMicros == other.lastMicros
        && versionOrder == other.versionOrder
        && versionMicros == other.versionMicros
        && versionWasRead == other.versionWasRead;
  }

  Version version(long validTo) {
    return new Version(row, versionMicros, validTo, versionOrder, versionWasRead);
  }
}
