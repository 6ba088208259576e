package dev.laketail.pipeline.store;

import dev.laketail.pipeline.support.LocalFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A map on disk: an append-only log of entries and a hash index into it. A version of the map is a
 * length of the log. Whenever the process dies, the store reopens at the last version that was
 * settled or at a later one that was flushed. Not thread-safe.
 */
public final class KeyStore implements AutoCloseable {
  private static final int PREFETCH_KEYS = 64;
  private static final String LOG = "entries";
  private static final String INDEX = "index";
  private static final long MIN_SLOTS = 1024;

  private final Path folder;
  private final EntryLog log;
  private final long[] prefetched = new long[PREFETCH_KEYS];
  private Slots slots;
  private long usedSlots;
  private long settledLength;
  private long sweptLength = EntryLog.START;

  private record Place(Key key, long offset) {}

  private KeyStore(Path folder, Slots slots, long length) {
    this.folder = folder;
    this.slots = slots;
    this.log = new EntryLog(LocalFile.open(folder.resolve(LOG)), length);
    this.settledLength = length;
  }

  public static KeyStore create(Path folder, long expectedKeys) {
    long count = Math.max(MIN_SLOTS, Long.highestOneBit(expectedKeys * 4 / 3) * 2);
    Slots slots = Slots.create(LocalFile.open(folder.resolve(INDEX)), count);
    return new KeyStore(folder, slots, EntryLog.START);
  }

  /** Whether the files are all there for {@link #open}. */
  public static boolean holds(Path folder, long version) {
    long slotCount = folder.resolve(INDEX).toFile().length() / Slots.BYTES;
    return folder.resolve(LOG).toFile().length() >= version
        && slotCount >= MIN_SLOTS
        && Long.bitCount(slotCount) == 1;
  }

  /** Opens a store and undoes every put after that version. Reads only the index. */
  public static KeyStore open(Path folder, long version) {
    Slots slots = new Slots(LocalFile.open(folder.resolve(INDEX)));
    long used = 0;
    for (long slot = 0; slot < slots.count(); slot++) {
      if (!slots.isFree(slot)) {
        used++;
        if (slots.offset(slot) >= version) {
          slots.set(slot, slots.tagAt(slot), slots.fallback(slot), slots.fallback(slot));
        }
      }
    }
    KeyStore store = new KeyStore(folder, slots, version);
    store.usedSlots = used;
    return store;
  }

  /**
   * Does work that will get or put each item's key. The memory that it needs is fetched for many
   * keys at once, because such loads overlap, where one key after another would wait each time.
   */
  public <T> void forEachKey(List<T> items, Function<T, Key> key, Consumer<T> work) {
    Key[] keys = new Key[Math.min(items.size(), PREFETCH_KEYS)];
    for (int first = 0; first < items.size(); first += keys.length) {
      int count = Math.min(keys.length, items.size() - first);
      for (int i = 0; i < count; i++) {
        keys[i] = key.apply(items.get(first + i));
      }
      prefetch(keys, count);
      for (int i = 0; i < count; i++) {
        work.accept(items.get(first + i));
      }
    }
  }

  public @Nullable Entry get(Key key) {
    long slot = find(key);
    return slots.isFree(slot) ? null : log.read(slots.offset(slot), key);
  }

  public void put(Entry entry) {
    if (usedSlots >= slots.count() / 4 * 3) {
      grow();
    }
    long slot = find(entry.key());
    long replaced = slots.offset(slot);
    if (replaced == 0) {
      usedSlots++;
    }
    long fallback = replaced < settledLength ? replaced : slots.fallback(slot);
    slots.set(slot, Slots.tag(entry.key()), log.append(entry), fallback);
  }

  /** Visits the current entries in the order of their writing. The visitor may put. */
  public void forEach(Consumer<Entry> visitor) {
    forEachFrom(EntryLog.START, (entry, offset) -> visitor.accept(entry));
  }

  /**
   * Like {@link #forEach}, but may pass over entries that an earlier sweep did not want to see
   * again. So many sweeps cost no more than the entries written between them.
   */
  public void sweep(Predicate<Entry> visitAgain) {
    long from = sweptLength;
    sweptLength = log.length();
    forEachFrom(
        from,
        (entry, offset) -> {
          if (visitAgain.test(entry)) {
            sweptLength = Math.min(sweptLength, offset);
          }
        });
  }

  public long keyCount() {
    return usedSlots;
  }

  /** Makes the present version survive the death of the process, and returns it. */
  public long flush() {
    log.flush();
    return log.length();
  }

  /** Gives up the way back to versions before the present one. */
  public void settle() {
    settledLength = flush();
  }

  /** Makes the store survive a loss of power, until the next put. */
  public void force() {
    log.force();
    slots.force();
  }

  public void destroy() {
    log.destroy();
    slots.destroy();
    LocalFile.deleteTree(folder);
  }

  @Override
  public void close() {
    log.close();
    slots.file().close();
  }

  private void forEachFrom(long start, ObjLongConsumer<Entry> visitor) {
    long end = log.length();
    List<Place> places = new ArrayList<>();
    for (long offset = start; offset < end; ) {
      places.clear();
      for (; offset < end && places.size() < PREFETCH_KEYS; offset = log.next(offset)) {
        places.add(new Place(log.keyAt(offset), offset));
      }
      forEachKey(
          places,
          Place::key,
          place -> {
            if (slots.offset(find(place.key())) == place.offset()) {
              visitor.accept(log.read(place.offset(), place.key()), place.offset());
            }
          });
    }
  }

  private void prefetch(Key[] keys, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += slots.offset(slots.home(Slots.tag(keys[i])));
    }
    int found = 0;
    for (int i = 0; i < count; i++) {
      long tag = Slots.tag(keys[i]);
      long slot = slots.home(tag);
      while (!slots.isFree(slot) && slots.tagAt(slot) != tag) {
        slot = slots.after(slot);
      }
      prefetched[found] = slots.offset(slot);
      found += slots.isFree(slot) ? 0 : 1;
    }
    prefetched[0] =
        sum + log.touch(prefetched, found); // Keeps the compiler from dropping the loads.
  }

  /** Returns the key's slot, or the free one that it would take. */
  private long find(Key key) {
    long tag = Slots.tag(key);
    long slot = slots.home(tag);
    // A slot whose only entry was undone has offset zero and matches nothing.
    while (!slots.isFree(slot)
        && (slots.tagAt(slot) != tag
            || slots.offset(slot) == 0
            || !log.hasKey(slots.offset(slot), key))) {
      slot = slots.after(slot);
    }
    return slot;
  }

  private void grow() {
    Path next = folder.resolve(INDEX + ".next");
    Slots grown = Slots.create(LocalFile.open(next), slots.count() * 2);
    usedSlots = 0;
    for (long slot = 0; slot < slots.count(); slot++) {
      if (slots.offset(slot) != 0) {
        long tag = slots.tagAt(slot);
        long target = grown.home(tag);
        while (!grown.isFree(target)) {
          target = grown.after(target);
        }
        grown.set(target, tag, slots.offset(slot), slots.fallback(slot));
        usedSlots++;
      }
    }
    try {
      Files.move(next, folder.resolve(INDEX), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    slots.destroy();
    slots = grown;
  }
}
