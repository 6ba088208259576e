package dev.laketail.pipeline;

import dev.laketail.core.TableName;
import dev.laketail.core.source.Position;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a lake as a whole has stored.
 *
 * @param format the version of the lake's format
 * @param namespaces those of bronze, silver and gold
 * @param position every bronze table is complete up to here; null until the log was first opened
 * @param caughtUpMicros bronze holds all that the source had committed at this time; zero if
 *     unknown
 */
record Checkpoint(
    int format,
    String lakeId,
    String source,
    List<String> namespaces,
    @Nullable Position position,
    long caughtUpMicros,
    Notes notes) {

  static final int FORMAT = 1;

  /**
   * What {@code status} shows besides the tables' own progress.
   *
   * @param leftOut the lake's names of tables that are no longer selected
   */
  record Notes(List<Blocked> blocked, List<String> leftOut, @Nullable String lastError) {
    static final Notes NONE = new Notes(List.of(), List.of(), null);
  }

  /** A selected table that cannot start. */
  record Blocked(TableName table, String problem) {}

  Checkpoint at(Position next) {
    return new Checkpoint(format, lakeId, source, namespaces, next, caughtUpMicros, notes);
  }

  Checkpoint caughtUpAt(long micros) {
    return new Checkpoint(
        format, lakeId, source, namespaces, position, Math.max(micros, caughtUpMicros), notes);
  }

  Checkpoint with(String nextSource, Notes next) {
    return new Checkpoint(format, lakeId, nextSource, namespaces, position, caughtUpMicros, next);
  }
}
