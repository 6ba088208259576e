package dev.laketail.pipeline.derive;

import dev.laketail.core.Cells;
import dev.laketail.pipeline.bronze.Origin;
import dev.laketail.pipeline.store.Entry;
import dev.laketail.pipeline.store.Key;
import dev.laketail.pipeline.store.KeyStore;
import java.util.List;

/** Fills an empty cache from silver and history, which saves writing both again. */
final class CacheLoader {
  private final DeriveRules rules;
  private final TableCache cache;

  private final RowLogic rows;
  private final long lastOrder;

  /** The lake does not say when a key was deleted, so that counts as the table's last order. */
  CacheLoader(DeriveRules rules, TableCache cache, long lastOrder) {
    this.rules = rules;
    this.cache = cache;

    this.rows = new RowLogic(rules, rules.keying());
    this.lastOrder = lastOrder;
  }

  /** Comes first, so that each row is stored only once. */
  void loadHistory(LayerScan history) {

    List<String> own = List.of("_valid_to", "_valid_from", "_commit_order", "_origin");
    history.forEach(rules.keyNames(), own, this::takeVersion);
  }

  /** Returns the number of rows that are not deleted. */
  long loadSilver(LayerScan silver) {
    List<String> own =
        rules.softDeletes() ? List.of("_commit_order", "_deleted") : List.of("_commit_order");
    long[] live = {0};
    silver.forEach(
        rules.shown().stream().map(each -> each.column().name()).toList(),
        own,
        (row, cells, locator) -> {
          RowState state = stateOf(rows.keyOf(row));
          state.row = row;
          state.live = !rules.softDeletes() || Cells.longValue(cells, Cells.next(cells, 0)) == 0;
          state.silverAt = locator;
          state.lastOrder = Cells.longValue(cells, 0);
          storeOf(state.key).put(state.toEntry());
          live[0] += state.live ? 1 : 0;
        });
    return live[0];
  }

  private void takeVersion(byte[] keyCells, byte[] cells, long locator) {
    RowState state = stateOf(RowLogic.keyOfCells(keyCells));
    if (!Cells.isValue(cells, 0)) {
      state.historyAt = locator;
      state.versionMicros = Cells.longValue(cells, Cells.offsetOf(cells, 1));
      state.versionOrder = Cells.longValue(cells, Cells.offsetOf(cells, 2));
      state.versionOrigin = Origin.of(cells, Cells.offsetOf(cells, 3));
    } else if (Cells.longValue(cells, 0) > state.versionMicros) {
      state.versionMicros = Cells.longValue(cells, 0);
    } else {
      return;
    }
    storeOf(state.key).put(state.toEntry());
  }

  private RowState stateOf(Key key) {
    Entry entry = storeOf(key).get(key);
    if (entry != null) {
      return RowState.of(entry);
    }
    RowState state = new RowState(key);
    state.lastOrder = lastOrder;
    return state;
  }

  private KeyStore storeOf(Key key) {
    return cache.shards().get(key.shard(cache.shards().size()));
  }
}
