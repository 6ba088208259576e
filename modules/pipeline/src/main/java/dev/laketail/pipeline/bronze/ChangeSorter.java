package dev.laketail.pipeline.bronze;

import dev.laketail.core.Change;
import dev.laketail.core.Op;
import dev.laketail.pipeline.support.Budget;
import dev.laketail.pipeline.support.Groups;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** Puts any number of changes into the source's order, through sorted runs on disk. */
public final class ChangeSorter implements Consumer<Change>, AutoCloseable {
  private static final Comparator<Change> SOURCE_ORDER =
      Comparator.<Change>comparingLong(change -> change.stamp().order())
          .thenComparingLong(Change::rowOrder);

  /** This many runs of one tier become one of the next, so that few files are ever open. */
  private static final int FAN_IN = 16;

  private record Run(ChangeLog changes, int tier, int largestRowBytes) {}

  private record Head(Change change, ChangeLog.Cursor rest) {}

  private final List<Run> runs = new ArrayList<>();
  private final Groups<Change> groups;
  private final Path spillFolder;
  private final long maxHeadBytes;

  public ChangeSorter(Budget budget, Path spillFolder) {
    this.groups = Groups.ofChanges(budget, this::addRun);
    this.spillFolder = spillFolder;
    this.maxHeadBytes = budget.largeRowBytes();
  }

  @Override
  public void accept(Change change) {
    groups.accept(change);
  }

  /** Hands over each change once, however often it was added. */
  public void drain(Consumer<Change> consumer) {
    groups.flush();
    while (runs.size() > 1 && headBytes(runs) > maxHeadBytes) {
      mergeLast(2);
    }
    merge(runs, consumer);
  }

  @Override
  public void close() {
    runs.forEach(run -> run.changes().close());
  }

  private void addRun(List<Change> group) {
    int largest = group.stream().mapToInt(Change::rowBytes).max().orElse(0);
    Run run = new Run(new ChangeLog(spillFolder), 0, largest);
    runs.add(run);
    group.stream().sorted(SOURCE_ORDER).forEachOrdered(run.changes()::add);
    while (true) {
      int tier = runs.get(runs.size() - 1).tier();
      List<Run> alike = runs.stream().filter(each -> each.tier() == tier).toList();
      // A merge holds a row of each run, so runs with huge rows go two at a time.
      if (alike.size() < FAN_IN && (alike.size() < 2 || headBytes(alike) <= maxHeadBytes)) {
        return;
      }
      mergeLast(alike.size());
    }
  }

  private void mergeLast(int count) {
    List<Run> parts = List.copyOf(runs.subList(runs.size() - count, runs.size()));
    int largest = parts.stream().mapToInt(Run::largestRowBytes).max().orElse(0);
    Run merged = new Run(new ChangeLog(spillFolder), parts.get(0).tier() + 1, largest);
    runs.add(merged);
    merge(parts, merged.changes()::add);
    parts.forEach(part -> part.changes().close());
    runs.removeAll(parts);
  }

  private static long headBytes(List<Run> runs) {
    return runs.stream().mapToLong(Run::largestRowBytes).sum();
  }

  private static void merge(List<Run> runs, Consumer<Change> consumer) {
    PriorityQueue<Head> heads =
        new PriorityQueue<>(Comparator.comparing(Head::change, SOURCE_ORDER));
    runs.forEach(run -> advance(run.changes().cursor(), heads));
    long lastOrder = Long.MIN_VALUE;
    long lastRowOrder = 0;
    int lastContent = 0;
    while (!heads.isEmpty()) {
      ChangeLog.Cursor rest = heads.element().rest();
      Change change = heads.remove().change();
      int content = change.op() == Op.READ ? Arrays.hashCode(change.before()) : 0;
      if (change.stamp().order() != lastOrder
          || change.rowOrder() != lastRowOrder
          || content != lastContent) {
        lastContent = content;
        lastOrder = change.stamp().order();
        lastRowOrder = change.rowOrder();
        consumer.accept(change);
      }
      advance(rest, heads);
    }
  }

  private static void advance(ChangeLog.Cursor cursor, PriorityQueue<Head> heads) {
    if (cursor.hasNext()) {
      heads.add(new Head(cursor.next(), cursor));
    }
  }
}
