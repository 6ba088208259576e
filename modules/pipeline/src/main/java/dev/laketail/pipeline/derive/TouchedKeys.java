package dev.laketail.pipeline.derive;

import dev.laketail.pipeline.store.Entry;
import dev.laketail.pipeline.store.Key;
import dev.laketail.pipeline.store.KeyStore;
import dev.laketail.pipeline.support.Budget;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The keys of the open transaction: on the heap while they fit a buffer, and then on disk. */
final class TouchedKeys {
  private final long maxBytes;
  private final Path spillFolder;
  private Map<Key, Touched> recent = new LinkedHashMap<>();
  private long bytes;
  private @Nullable KeyStore spilled;

  TouchedKeys(Budget budget, Path spillFolder) {
    this.maxBytes = budget.bufferBytes() / 2;
    this.spillFolder = spillFolder;
  }

  /** The result may be changed until the next call of {@link #makeRoom}. */
  Touched get(Key key) {
    Touched touched = recent.get(key);
    if (touched == null) {
      Entry entry = spilled == null ? null : spilled.get(key);
      touched = entry == null ? new Touched(key) : Touched.of(entry);
      recent.put(key, touched);
      bytes += 2 * Budget.ROW_OVERHEAD_BYTES + (entry == null ? 0 : entry.row().length);
    }
    return touched;
  }

  void count(byte[] addedRow) {
    bytes += addedRow.length;
  }

  void makeRoom() {
    if (bytes >= maxBytes) {
      spill();
    }
  }

  /** Hands over every key and forgets it. */
  void drain(Consumer<Touched> consumer) {
    if (spilled == null) {
      recent.values().forEach(consumer);
    } else {
      spill().forEach(entry -> consumer.accept(Touched.of(entry)));
    }
    clear();
  }

  void clear() {
    forgetRecent();
    if (spilled != null) {
      spilled.destroy();
      spilled = null;
    }
  }

  private KeyStore spill() {
    if (spilled == null) {
      spilled = KeyStore.create(spillFolder.resolve(UUID.randomUUID().toString()), recent.size());
    }
    KeyStore store = spilled;
    store.forEachKey(
        List.copyOf(recent.values()), each -> each.key, each -> store.put(each.toEntry()));
    forgetRecent();
    return store;
  }

  private void forgetRecent() {
    // Clearing takes as long as the map ever was large, which small transactions must not pay.
    if (recent.size() > 256) {
      recent = new LinkedHashMap<>();
    }
    recent.clear();
    bytes = 0;
  }
}
