package dev.laketail.pipeline.derive;

import dev.laketail.core.Cells;
import dev.laketail.core.Change;
import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.pipeline.store.Entry;
import dev.laketail.pipeline.store.Key;
import dev.laketail.pipeline.store.KeyStore;
import dev.laketail.pipeline.support.Tasks;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The keys in which a table's cache differs from its shadow, which are noted on disk. */
public final class Differences implements AutoCloseable {
  private static final byte[] NOTHING = {};

  private final Shadow shadow;
  private final DeriveRules rules;
  private final RowLogic rows;
  private final List<Integer> slots;
  private final Workshop workshop;
  private final KeyStore keys;
  private final LongAdder surplus = new LongAdder();
  private volatile boolean hasOrphans;

  /** Only the slots that the source still has are compared. */
  public Differences(Shadow shadow, List<Integer> slots, Workshop workshop) {
    this.shadow = shadow;
    this.rules = shadow.rules();
    this.rows = new RowLogic(rules, rules.keying());
    this.slots = slots;
    this.workshop = workshop;
    this.keys = KeyStore.create(workshop.spillFolder().resolve(UUID.randomUUID().toString()), 0);
  }

  /** Compares every row. Both must stand at the same batch. */
  public void findAll(Derived lake) {
    List<KeyStore> source = shadow.settle();
    LongAdder shared = new LongAdder();
    compare(
        source,
        lake.stores(),
        (state, other, same) -> {
          if (other != null) {
            shared.increment();
          }
          return !same;
        });
    if (shared.sum() < lake.progress().rows()) {
      compare(
          lake.stores(),
          source,
          (state, other, same) -> {
            hasOrphans |= RowLogic.isOrphan(state.key);
            surplus.add(other == null ? 1 : 0);
            return other == null;
          });
    }
    // A change can carry a wrong cell over to another key, or renumber a multiset's rows.
    shadow.watch(this::note);
  }

  /** Takes keys that may differ, in place of a comparison of all. */
  public void suspect(byte[] keyCells) {
    keys.put(new Entry(RowLogic.keyOfCells(keyCells), NOTHING, NOTHING));
  }

  public boolean isEmpty() {
    return keys.keyCount() == 0;
  }

  /** The rows that only the lake had at the comparison. */
  public long surplus() {
    return surplus.sum();
  }

  /** Hands over the changes that make the lake equal to the shadow, both at a later batch. */
  public void emit(Derived lake, Consumer<Change> changes) {
    List<KeyStore> source = shadow.settle();
    Stamp none = new Stamp(0, 0, "");
    if (hasOrphans) {
      // No change can name them. Rows that are put back as they were get no new version.
      changes.accept(new Change(Op.TRUNCATE, none, 0, null, null));
      // A truncate spares the rows of its own order, which a repair shares with the log.
      keys.forEach(
          entry -> {
            byte[] before = RowLogic.isOrphan(entry.key()) ? null : rowOf(lake.find(entry.key()));
            if (before != null && rowOf(RowState.find(source, entry.key())) == null) {
              changes.accept(new Change(Op.DELETE, none, 0, before, null));
            }
          });
      source.forEach(
          store ->
              RowState.forEachRow(
                  store, state -> changes.accept(new Change(Op.INSERT, none, 0, null, state.row))));
      return;
    }
    Picker picker = new Picker(slots);
    keys.forEach(
        entry -> {
          boolean numbered = rules.keying().isMultiset();
          for (int copy = 0; copy == 0 || numbered; copy++) {
            Key key = numbered ? entry.key().numbered(copy) : entry.key();
            RowState found = RowState.find(source, key);
            byte[] after = rowOf(found);
            byte[] before = rowOf(lake.find(key));
            if ((before == null && after == null)
                || (found != null && Cells.hasUnsent(found.row))) {
              return;
            }
            if (before == null || after == null || !same(before, after, picker)) {
              changes.accept(
                  new Change(
                      before == null ? Op.INSERT : after == null ? Op.DELETE : Op.UPDATE,
                      none,
                      0,
                      before,
                      after));
            }
          }
        });
  }

  @Override
  public void close() {
    shadow.watch(any -> {});
    keys.destroy();
  }

  private interface Judge {
    boolean differs(RowState state, @Nullable RowState other, boolean same);
  }

  private void compare(List<KeyStore> stores, List<KeyStore> others, Judge judge) {
    Tasks.forEach(
        stores,
        workshop.helpers(),
        store -> {
          Picker picker = new Picker(slots);
          RowState.forEachWithOther(
              store,
              others,
              (state, found) -> {
                workshop.control().cancelIfStopping();
                RowState other = found != null && found.live ? found : null;
                if (judge.differs(
                    state, other, other != null && same(state.row, other.row, picker))) {
                  note(state);
                }
              });
        });
  }

  private synchronized void note(RowState state) {
    if (!RowLogic.isAlias(state.key)) {
      keys.put(
          new Entry(
              rules.keying().isMultiset() ? rows.keyOf(state.row) : state.key, NOTHING, NOTHING));
    }
  }

  private static boolean same(byte[] row, byte[] other, Picker picker) {
    return Arrays.equals(row, other) || Arrays.equals(picker.pick(row), picker.pick(other));
  }

  private static byte @Nullable [] rowOf(@Nullable RowState state) {
    return state != null && state.live ? state.row : null;
  }
}
