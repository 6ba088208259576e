package dev.laketail.pipeline.derive;

import dev.laketail.pipeline.schema.Registry;
import dev.laketail.pipeline.store.Key;
import dev.laketail.pipeline.store.KeyStore;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A table as derive has it between two passes. It must not be kept past the next. */
public final class Derived {
  private final DerivedTables tables;
  private final TableCache cache;
  private final DeriveProgress progress;

  Derived(DerivedTables tables, TableCache cache, DeriveProgress progress) {
    this.tables = tables;
    this.cache = cache;
    this.progress = progress;
  }

  public DeriveRules rules() {
    return tables.rules();
  }

  public DeriveProgress progress() {
    return progress;
  }

  /** This may be kept. */
  public SilverRows silver() {
    return tables.silver(progress);
  }

  /** Hands over the key cells of each row that passes a test. */
  public void findKeys(Predicate<byte[]> wanted, Consumer<byte[]> keys) {
    RowLogic rows = new RowLogic(rules(), rules().keying());
    for (KeyStore store : stores()) {
      RowState.forEachRow(
          store,
          state -> {
            if (wanted.test(state.row)) {
              keys.accept(rows.keyCells(state.row));
            }
          });
    }
  }

  /**
   * Returns what an earlier silver should have held and what it did hold, both without the keys
   * that have changed since. Without a key, that only works if none has.
   */
  public List<RowSet> unchangedSince(SilverRows earlier) {
    long order = earlier.progress().order();
    List<Integer> slots = earlier.columns().stream().map(Registry.Shown::slot).toList();
    if (earlier.progress().batch() == progress.batch()) {
      return List.of(earlier.asShown(stores(), any -> true), earlier.rows());
    }
    if (rules().keying().isMultiset() || !slots.containsAll(rules().keying().key())) {
      return List.of(new RowSet(List.of()), new RowSet(List.of()));
    }
    Consumer<Consumer<byte[]>> held =
        visitor -> {
          Picker key = new Picker(rules().keying().key().stream().map(slots::indexOf).toList());
          earlier
              .rows()
              .parts()
              .forEach(
                  part ->
                      part.accept(
                          row -> {
                            RowState state = find(RowLogic.keyOfCells(key.pick(row)));
                            if (state == null || state.lastOrder <= order) {
                              visitor.accept(row);
                            }
                          }));
        };
    return List.of(
        earlier.asShown(stores(), state -> state.lastOrder <= order), new RowSet(List.of(held)));
  }

  List<KeyStore> stores() {
    return cache.shards();
  }

  @Nullable RowState find(Key key) {
    return RowState.find(stores(), key);
  }
}
