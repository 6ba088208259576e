package dev.laketail.pipeline.derive;

import dev.laketail.core.Cells;
import dev.laketail.lake.LiveFile;
import dev.laketail.lake.Partition;
import dev.laketail.lake.TableFiles;
import dev.laketail.lake.parquet.RowReader;
import dev.laketail.pipeline.bronze.BronzeWriter;
import dev.laketail.pipeline.bronze.LakeColumn;
import dev.laketail.pipeline.store.Entry;
import dev.laketail.pipeline.store.Key;
import dev.laketail.pipeline.store.KeyStore;
import dev.laketail.pipeline.support.RunControl;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;

/** Fills an empty cache from silver and history, which saves writing both again. */
final class CacheLoader {
  private final DeriveRules rules;
  private final TableCache cache;
  private final RunControl control;
  private final RowLogic rows;
  private final long lastOrder;

  private interface RowVisitor {
    void visit(byte[] cells, byte[] ownCells, long locator);
  }

  /** The lake does not say when a key was deleted, so that counts as the table's last order. */
  CacheLoader(DeriveRules rules, TableCache cache, RunControl control, long lastOrder) {
    this.rules = rules;
    this.cache = cache;
    this.control = control;
    this.rows = new RowLogic(rules);
    this.lastOrder = lastOrder;
  }

  /** Comes first, so that each row is stored only once. */
  void loadHistory(TableFiles table, List<LiveFile> files) {
    List<String> key = rules.key().stream().map(i -> rules.columns().get(i).name()).toList();
    List<String> own = List.of("_valid_to", "_valid_from", "_commit_order", "_origin");
    scan(table, files, key, own, this::takeVersion);
  }

  /** Returns the number of rows that are not deleted. */
  long loadSilver(TableFiles table, List<LiveFile> files) {
    List<String> own =
        rules.softDeletes() ? List.of("_commit_order", "_deleted") : List.of("_commit_order");
    long[] live = {0};
    scan(
        table,
        files,
        rules.columns().stream().map(LakeColumn::name).toList(),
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
      state.versionWasRead =
          Cells.stringValue(cells, Cells.offsetOf(cells, 3)).equals(BronzeWriter.origin(true));
    } else if (Cells.longValue(cells, 0) > state.versionMicros) {
      state.versionMicros = Cells.longValue(cells, 0);
    } else {
      return;
    }
    storeOf(state.key).put(state.toEntry());
  }

  private void scan(
      TableFiles table,
      List<LiveFile> files,
      List<String> columns,
      List<String> ownColumns,
      RowVisitor visitor) {
    List<List<ColumnDescriptor>> parts =
        List.of(table.fileSchema(columns).getColumns(), table.fileSchema(ownColumns).getColumns());
    byte[][] read = new byte[2][];
    for (LiveFile each : files) {
      control.cancelIfStopping();
      int number =
          cache
              .fileNumbers()
              .add(table, each.file().location(), Partition.copyOf(each.file().partition()));
      try (RowReader reader = table.read(each.file(), parts)) {
        for (int position = 0; reader.next(read); position++) {
          if (!each.dead().contains(position)) {
            visitor.visit(read[0], read[1], Layer.locator(number, position));
          }
        }
      }
    }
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
