package dev.laketail.pipeline.schema;

import dev.laketail.core.source.SourceColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One of the source's columns, through all its renames and types.
 *
 * @param names those that it has had at the source, the present one last
 * @param lakeName null if it is excluded
 * @param slots its cells in a row of bronze: a new one for each type that is no widening
 */
public record Column(
    int number,
    SourceColumn source,
    List<String> names,
    @Nullable String lakeName,
    boolean hashed,
    List<Integer> slots,
    @Nullable Place droppedAt) {

  public boolean isLive() {
    return droppedAt == null;
  }

  public boolean isCaptured() {
    return !slots.isEmpty();
  }

  public boolean isProtected() {
    return hashed || !isCaptured();
  }

  public int slot() {
    return slots.get(slots.size() - 1);
  }
}
