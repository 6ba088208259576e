package dev.laketail.pipeline.derive;

import dev.laketail.core.Cells;
import dev.laketail.core.Stamp;
import dev.laketail.pipeline.bronze.Origin;
import dev.laketail.pipeline.store.Entry;
import dev.laketail.pipeline.store.Key;
import dev.laketail.pipeline.store.KeyStore;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What derive knows of one key: its row, and where that is in silver and in history. */
final class RowState {
  /** In place of a locator: there is no such row, or it is still to be written. */
  static final long NOWHERE = -1;

  static final long UNWRITTEN = -2;

  private static final int HEAD_BYTES = 1 + 5 * Long.BYTES;
  private static final int LIVE = 1;
  private static final Origin[] ORIGINS = Origin.values();
  private static final byte[] NO_ROW = {};

  Key key;

  /** The last values; those of a deleted key are kept only while silver shows them. */
  byte[] row = NO_ROW;

  boolean live;
  long silverAt = NOWHERE;
  long historyAt = NOWHERE;
  long lastOrder;

  /** For silver's row, and so only until that is written. */
  long lastMicros;

  long lastRowOrder;

  /** When the open version began, or the key was deleted. */
  long versionMicros = Long.MIN_VALUE;

  long versionOrder;
  Origin versionOrigin = Origin.LOG;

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
    state.versionOrigin = Origin.SNAPSHOT;
    return state;
  }

  static RowState of(Entry entry) {
    RowState state = new RowState(entry.key());
    ByteBuffer head = ByteBuffer.wrap(entry.head());
    int flags = head.get();
    state.row = entry.row();
    state.live = (flags & LIVE) != 0;
    state.versionOrigin = ORIGINS[flags >> 1];
    state.silverAt = head.getLong();
    state.historyAt = head.getLong();
    state.lastOrder = head.getLong();
    state.versionMicros = head.getLong();
    state.versionOrder = head.getLong();
    return state;
  }

  @SuppressWarnings("EnumOrdinal") // The cache has a format number.
  Entry toEntry() {
    byte[] head = new byte[HEAD_BYTES];
    ByteBuffer.wrap(head)
        .put((byte) ((live ? LIVE : 0) | versionOrigin.ordinal() << 1))
        .putLong(silverAt)
        .putLong(historyAt)
        .putLong(lastOrder)
        .putLong(versionMicros)
        .putLong(versionOrder);
    return new Entry(key, head, isShown() || isIncomplete() ? row : NO_ROW);
  }

  /** Whether the log has told only a part of the row, which stays unseen until a repair. */
  boolean isIncomplete() {
    return !live && Cells.hasUnsent(row);
  }

  /** Whether silver has its values, if only as softly deleted. */
  boolean isShown() {
    return live || (silverAt != NOWHERE && !isIncomplete());
  }

  void forgetRow() {
    row = NO_ROW;
  }

  /** Looks in the shard that a key belongs to. Thread-safe. */
  static @Nullable RowState find(List<KeyStore> shards, Key key) {
    KeyStore store = shards.get(key.shard(shards.size()));
    synchronized (store) {
      Entry entry = store.get(key);
      return entry == null ? null : of(entry);
    }
  }

  /** Visits the rows that are not deleted. */
  static void forEachRow(KeyStore store, Consumer<RowState> visitor) {
    store.forEach(
        entry -> {
          RowState state = of(entry);
          if (state.live && !RowLogic.isAlias(state.key)) {
            visitor.accept(state);
          }
        });
  }

  /** The same, each with what other shards have under its key. */
  static void forEachWithOther(
      KeyStore store, List<KeyStore> others, BiConsumer<RowState, @Nullable RowState> visitor) {
    forEachRow(store, state -> visitor.accept(state, find(others, state.key)));
  }

  boolean hasStampsOf(RowState other) {
    return live == other.live
        && lastOrder == other.lastOrder
        && lastMicros == other.lastMicros
        && versionOrder == other.versionOrder
        && versionMicros == other.versionMicros
        && versionOrigin == other.versionOrigin;
  }

  Version version(long validTo) {
    return new Version(row, versionMicros, validTo, versionOrder, versionOrigin);
  }
}
