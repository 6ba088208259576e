package dev.laketail.pipeline.derive;

import dev.laketail.core.Change;
import dev.laketail.lake.parquet.ColumnChunk;
import dev.laketail.pipeline.store.KeyStore;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A table as the source has it, in a cache of its own. It is read and mended just as a first
 * snapshot is, and bronze's batches then keep it level with silver, so that the two can be compared
 * as of one transaction however busy the source is.
 */
public final class Shadow implements AutoCloseable {
  private final DeriveRules rules;
  private final TableCache cache;
  private final Shards shards;
  private final Netting netting;
  private final RowLogic rows;
  private @Nullable Consumer<RowState> watcher;

  /** Writes nothing, and tells of changed rows. */
  private final class Nowhere implements Output {
    @Override
    public void writeSnapshot(List<RowState> states, @Nullable List<ColumnChunk> encoded) {}

    @Override
    public void writeChanged(Collection<RowState> states) {
      if (watcher != null) {
        states.forEach(watcher);
      }
    }

    @Override
    public void writeClosed(List<Version> closed) {}
  }

  public Shadow(DeriveRules rules, Workshop workshop, long expectedRows) {
    Keying keying = rules.keying();
    this.rules = rules;
    this.cache =
        TableCache.create(
            workshop.spillFolder().resolve(UUID.randomUUID().toString()),
            workshop.shardCount(keying, expectedRows),
            expectedRows);
    this.shards = new Shards(cache.shards(), new Nowhere(), rules, keying, new Doubts(), workshop);
    this.netting = new Netting(shards, workshop);
    this.rows = new RowLogic(rules, keying);
  }

  /** Takes rows that were read, from any thread, before any change. */
  public void load(List<Change> reads) {
    shards.load(reads, null);
  }

  public void apply(Change change, boolean mending) {
    netting.add(change, mending);
  }

  /** Returns the cells of some of those keys whose rows the log has left incomplete. */
  public List<byte[]> incompleteKeys(int limit, Predicate<byte[]> wanted) {
    netting.endTransaction();
    return shards.incompleteKeys(limit, wanted);
  }

  public byte[] keyCells(byte[] row) {
    return rows.keyCells(row);
  }

  /** Returns its rows as a snapshot of silver should show them. */
  public RowSet asShownBy(SilverRows silver) {
    return silver.asShown(settle(), any -> true);
  }

  @Override
  public void close() {
    netting.discard();
    cache.destroy();
  }

  DeriveRules rules() {
    return rules;
  }

  /** Tells of each row that changes from now on, from any thread. */
  void watch(Consumer<RowState> changed) {
    watcher = changed;
  }

  /** Returns the stores, with all that was applied in them. */
  List<KeyStore> settle() {
    netting.endTransaction();
    shards.flush();
    return cache.shards();
  }
}
