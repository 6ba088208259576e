package dev.laketail.pipeline.bronze;

import dev.laketail.core.Change;
import dev.laketail.pipeline.support.Budget;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** Puts any number of changes into the source's order, through sorted runs on disk. */
final class ChangeSorter implements Consumer<Change>, AutoCloseable {
  private static final Comparator<Change> SOURCE_ORDER =
      Comparator.<Change>comparingLong(change -> change.stamp().order())
          .thenComparingLong(Change::rowOrder);

  private record Head(Change change, ChangeLog.Cursor rest) {}

  private final List<ChangeLog> runs = new ArrayList<>();
  private final ChangeGroups groups;

  ChangeSorter(Budget budget, Path spillFolder) {
    groups =
        new ChangeGroups(
            budget,
            group -> {
              ChangeLog run = new ChangeLog(spillFolder);
              runs.add(run);
              group.stream().sorted(SOURCE_ORDER).forEachOrdered(run::add);
            });
  }

  @Override
  public void accept(Change change) {
    groups.accept(change);
  }

  /** Hands over each change once, however often it was added. */
  void drain(Consumer<Change> consumer) {
    groups.flush();
    PriorityQueue<Head> heads =
        new PriorityQueue<>(Comparator.comparing(Head::change, SOURCE_ORDER));
    for (ChangeLog run : runs) {
      ChangeLog.Cursor cursor = run.cursor();
      heads.add(new Head(cursor.next(), cursor));
    }
    while (!heads.isEmpty()) {
      Head head = heads.remove();
      if (head.rest().hasNext()) {
        heads.add(new Head(head.rest().next(), head.rest()));
      }
      if (heads.isEmpty() || SOURCE_ORDER.compare(heads.element().change(), head.change()) != 0) {
        consumer.accept(head.change());
      }
    }
  }

  @Override
  public void close() {
    runs.forEach(ChangeLog::close);
  }
}
