package dev.laketail.pipeline.bronze;

import dev.laketail.core.Change;
import dev.laketail.pipeline.support.Budget;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Gathers changes into groups of a buffer's size. */
public final class ChangeGroups implements Consumer<Change> {
  private final long maxBytes;
  private final Consumer<List<Change>> target;
  private List<Change> group = new ArrayList<>();
  private long bytes;

  public ChangeGroups(Budget budget, Consumer<List<Change>> target) {
    this.maxBytes = budget.bufferBytes();
    this.target = target;
  }

  @Override
  public void accept(Change change) {
    group.add(change);
    bytes += change.rowBytes() + Budget.ROW_OVERHEAD_BYTES;
    if (bytes >= maxBytes) {
      flush();
    }
  }

  public void flush() {
    if (!group.isEmpty()) {
      target.accept(group);
      group = new ArrayList<>(group.size());
      bytes = 0;
    }
  }
}
