package dev.laketail.pipeline.support;

import dev.laketail.core.Change;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;

/** Gathers rows into groups of a buffer's size. */
public final class Groups<T> implements Consumer<T> {
  private final long maxBytes;
  private final ToIntFunction<T> size;
  private final Consumer<List<T>> target;
  private List<T> group = new ArrayList<>();
  private long bytes;

  public Groups(Budget budget, ToIntFunction<T> size, Consumer<List<T>> target) {
    this.maxBytes = budget.bufferBytes();
    this.size = size;
    this.target = target;
  }

  public static Groups<Change> ofChanges(Budget budget, Consumer<List<Change>> target) {
    return new Groups<>(budget, Change::rowBytes, target);
  }

  @Override
  public void accept(T row) {
    group.add(row);
    bytes += size.applyAsInt(row) + Budget.ROW_OVERHEAD_BYTES;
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
