package dev.laketail.pipeline.derive;

import dev.laketail.pipeline.derive.CacheStamp.Mark;
import dev.laketail.pipeline.store.KeyStore;
import dev.laketail.pipeline.support.Budget;
import dev.laketail.pipeline.support.LocalFile;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table's local stores: its file numbers, then one for each shard of its keys. */
final class TableCache implements AutoCloseable {
  private final Path folder;
  private String generation;
  private List<KeyStore> stores;
  private long compactedBytes;
  private @Nullable Mark settled;

  private TableCache(Path folder, String generation, List<KeyStore> stores, long compactedBytes) {
    this.folder = folder;
    this.generation = generation;
    this.stores = stores;
    this.compactedBytes = compactedBytes;
  }

  /** Starts an empty cache in place of whatever was there. */
  static TableCache create(Path folder, int shards, long expectedKeys) {
    LocalFile.deleteTree(folder);
    String generation = UUID.randomUUID().toString();
    List<KeyStore> stores = new ArrayList<>();
    for (int i = 0; i <= shards; i++) {
      stores.add(KeyStore.create(store(folder, generation, i), i == 0 ? 0 : expectedKeys / shards));
    }
    return new TableCache(folder, generation, stores, 0);
  }

  /** Opens the cache as it was at a step, or returns null if it cannot be. */
  static @Nullable TableCache open(Path folder, CacheStamp stamp, String step) {
    Mark mark = stamp.markOf(step);
    if (mark == null) {
      return null;
    }
    List<Long> versions = mark.versions();
    String generation = stamp.generation();
    if (!IntStream.range(0, versions.size())
        .allMatch(i -> KeyStore.holds(store(folder, generation, i), versions.get(i)))) {
      return null;
    }
    TableCache cache =
        new TableCache(folder, generation, new ArrayList<>(), stamp.compactedBytes());
    cache.settled = mark;
    cache.stamp(CacheStamp.THIS_BOOT, null, List.of()).write(folder, stamp.boot() == null);
    for (int i = 0; i < versions.size(); i++) {
      cache.stores.add(KeyStore.open(store(folder, generation, i), versions.get(i)));
    }
    cache.deleteOtherGenerations();
    return cache;
  }

  FileNumbers fileNumbers() {
    return new FileNumbers(stores.get(0));
  }

  List<KeyStore> shards() {
    return stores.subList(1, stores.size());
  }

  /** Empties the shards of a cache that no commit has matched yet. */
  void renewShards(int count, long expectedKeys) {
    shards().forEach(KeyStore::destroy);
    shards().clear();
    for (int i = 1; i <= count; i++) {
      stores.add(KeyStore.create(store(folder, generation, i), expectedKeys / count));
    }
  }

  /** Comes before a step's commits. */
  void prepare(String step, List<String> historyFiles) {
    if (settled == null) {
      compactedBytes = bytes();
    }
    stamp(CacheStamp.THIS_BOOT, mark(step), historyFiles).write(folder, false);
  }

  /** Comes after them. Drops replaced entries once the cache has doubled. */
  void settle(String step, Budget budget) {
    stores.forEach(KeyStore::settle);
    settled = mark(step);
    if (bytes() > 2 * compactedBytes + budget.bufferBytes()) {
      compact(step);
    }
  }

  /** Makes a settled cache outlast a restart of the machine. Only closing may follow. */
  void seal() {
    stores.forEach(KeyStore::force);
    stamp(null, null, List.of()).write(folder, false);
  }

  void destroy() {
    stores.forEach(KeyStore::destroy);
    LocalFile.deleteTree(folder);
  }

  @Override
  public void close() {
    stores.forEach(KeyStore::close);
  }

  private void compact(String step) {
    List<KeyStore> old = stores;
    generation = UUID.randomUUID().toString();
    stores = new ArrayList<>();
    for (KeyStore from : old) {
      KeyStore to = KeyStore.create(store(folder, generation, stores.size()), from.keyCount());
      stores.add(to);
      from.forEach(to::put);
      to.settle();
    }
    compactedBytes = bytes();
    settled = mark(step);
    stamp(CacheStamp.THIS_BOOT, null, List.of()).write(folder, false);
    old.forEach(KeyStore::destroy);
    deleteOtherGenerations();
  }

  private void deleteOtherGenerations() {
    File[] others =
        folder.toFile().listFiles(file -> file.isDirectory() && !file.getName().equals(generation));
    for (int i = 0; others != null && i < others.length; i++) {
      LocalFile.deleteTree(others[i].toPath());
    }
  }

  private long bytes() {
    return stores.stream().mapToLong(KeyStore::flush).sum();
  }

  private Mark mark(String step) {
    return new Mark(step, stores.stream().map(KeyStore::flush).toList());
  }

  private CacheStamp stamp(@Nullable String boot, @Nullable Mark next, List<String> historyFiles) {
    return new CacheStamp(
        CacheStamp.FORMAT, boot, generation, compactedBytes, settled, next, historyFiles);
  }

  private static Path store(Path folder, String generation, int number) {
    return folder.resolve(generation).resolve(Integer.toString(number));
  }
}
