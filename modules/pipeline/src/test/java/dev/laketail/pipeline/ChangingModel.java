package dev.laketail.pipeline;

import dev.laketail.pipeline.ChangingDatabase.Commit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The history of a {@link ChangingTable} whose log has told everything, as {@link Model} does. */
final class ChangingModel {
  /** The versions that history began with have zero for their order and their start. */
  record Version(Map<Integer, Object> row, long order, long from, Long to) {}

  final List<Version> closed = new ArrayList<>();

  /** The last values of the keys that are gone. */
  final Map<Object, Map<Integer, Object>> deleted = new HashMap<>();

  private final ChangingTable table;
  private final Set<Integer> tracked;
  private List<Version> open = new ArrayList<>();

  ChangingModel(List<Commit> log, ChangingTable table, Set<Integer> tracked, long beginOrder) {
    this.table = table;
    this.tracked = tracked;
    int begin = (int) (beginOrder / 10);
    log.get(begin - 1)
        .rows()
        .get(table.name)
        .forEach(row -> open.add(new Version(row, 0, 0, null)));
    log.subList(begin, log.size()).forEach(this::apply);
  }

  List<Version> history() {
    List<Version> all = new ArrayList<>(closed);
    all.addAll(open);
    return all;
  }

  private void apply(Commit commit) {
    Shape shape = commit.shapes().get(table.name);
    long time = commit.stamp().micros();
    Map<Object, List<Version>> before = new HashMap<>();
    // Of equal rows, the last to come is the first to go.
    open.sort(Comparator.comparing(Version::order));
    open.forEach(
        old -> before.computeIfAbsent(keyOf(old.row(), shape), any -> new ArrayList<>()).add(old));
    open = new ArrayList<>();
    Set<Object> keys = new HashSet<>();
    for (Map<Integer, Object> row : commit.rows().get(table.name)) {
      Object key = keyOf(row, shape);
      keys.add(key);
      List<Version> olds = before.getOrDefault(key, List.of());
      if (!olds.isEmpty() && trackedOf(olds.get(0).row(), shape).equals(trackedOf(row, shape))) {
        Version old = olds.remove(0);
        Map<Integer, Object> kept = new HashMap<>(old.row());
        shape.fields().forEach(field -> kept.compute(field.id(), (id, was) -> row.get(id)));
        open.add(new Version(kept, old.order(), old.from(), null));
      } else {
        open.add(new Version(row, commit.stamp().order(), time, null));
      }
    }
    before.forEach(
        (key, olds) -> {
          for (Version old : olds) {
            closed.add(new Version(old.row(), old.order(), old.from(), time));
            deleted.put(key, old.row());
          }
        });
    deleted.keySet().removeAll(keys);
  }

  private Object keyOf(Map<Integer, Object> row, Shape shape) {
    List<Integer> key = table.keyIn(shape);
    Map<Integer, Object> cells = new HashMap<>(row);
    cells
        .keySet()
        .removeIf(
            id ->
                key.isEmpty()
                    ? shape.field(id) == null || shape.field(id).role() == Field.Role.EXCLUDED
                    : !key.contains(id));
    return cells;
  }

  private Map<Integer, Object> trackedOf(Map<Integer, Object> row, Shape shape) {
    Map<Integer, Object> cells = new HashMap<>(row);
    cells.keySet().removeIf(id -> shape.field(id) == null || !tracked.contains(id));
    return cells;
  }
}
