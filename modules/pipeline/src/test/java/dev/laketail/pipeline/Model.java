package dev.laketail.pipeline;

import dev.laketail.core.TableName;
import dev.laketail.pipeline.SimulatedSource.Commit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Silver and history the plain way: by comparing the whole table after each transaction. */
final class Model {
  /** An order of zero marks a version that history began with. */
  record Version(Item row, long order, long from, Long to) {}

  record Current(Item row, boolean deleted) {}

  final List<Version> closed = new ArrayList<>();
  final Map<Object, Version> open = new HashMap<>();
  private final Map<Object, Item> deleted = new HashMap<>();
  private final Map<Object, Long> clocks = new HashMap<>();
  private final boolean keyless;
  private final boolean ignoresSeen;

  /** The first versions begin when they were read, which only the lake can tell. */
  Model(
      List<Commit> log,
      SimulatedTable table,
      TableSettings settings,
      long beginOrder,
      long endOrder,
      Map<Object, Long> firstTimes) {
    keyless = table.kind == SimulatedTable.Kind.KEYLESS;
    ignoresSeen = !settings.ignore().isEmpty();
    TableName name = table.name;
    byKey(log.get((int) (beginOrder / 10) - 1).rows().get(name))
        .forEach(
            (key, row) -> {
              long from = firstTimes.getOrDefault(keyless ? "" : key, -1L);
              open.put(key, new Version(row, 0, from, null));
              clocks.put(key, from);
            });
    for (Commit commit : log.subList((int) (beginOrder / 10), (int) (endOrder / 10))) {
      apply(commit, byKey(commit.rows().get(name)));
    }
  }

  List<Current> silver(boolean softDeletes) {
    List<Current> rows = new ArrayList<>();
    open.values().forEach(version -> rows.add(new Current(version.row().inLake(), false)));
    if (softDeletes) {
      deleted.values().forEach(row -> rows.add(new Current(row.inLake(), true)));
    }
    return rows;
  }

  List<Version> history() {
    List<Version> all = new ArrayList<>(closed);
    all.addAll(open.values());
    return all.stream()
        .map(each -> new Version(each.row().inLake(), each.order(), each.from(), each.to()))
        .toList();
  }

  private void apply(Commit commit, Map<Object, Item> rows) {
    Set<Object> keys = new HashSet<>(rows.keySet());
    keys.addAll(open.keySet());
    for (Object key : keys) {
      Version old = open.remove(key);
      Item row = rows.get(key);
      if (old != null && row != null && tracked(old.row()).equals(tracked(row))) {
        open.put(key, new Version(row, old.order(), old.from(), null));
        continue;
      }
      long time = clocks.merge(key, commit.stamp().micros(), Math::max);
      if (old != null) {
        closed.add(new Version(old.row(), old.order(), old.from(), time));
        deleted.put(key, old.row());
      }
      if (row != null) {
        open.put(key, new Version(row, commit.stamp().order(), time, null));
        deleted.remove(key);
      }
    }
  }

  private Item tracked(Item row) {
    return ignoresSeen ? row.withoutSeen() : row;
  }

  private Map<Object, Item> byKey(List<Item> rows) {
    Map<Object, Item> byKey = new HashMap<>();
    Map<Item, Integer> copies = new HashMap<>();
    for (Item row : rows) {
      byKey.put(keyless ? List.of(row, copies.merge(row, 1, Integer::sum)) : row.id(), row);
    }
    return byKey;
  }
}
