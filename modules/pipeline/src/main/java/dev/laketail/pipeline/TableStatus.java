package dev.laketail.pipeline;

import dev.laketail.core.TableName;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where one table stands.
 *
 * @param lakeName its name in bronze and silver; null while it is {@code BLOCKED}
 * @param copiedRows the rows that the first snapshot has read, of about {@code estimatedRows}
 * @param changes the changes from the log in bronze
 * @param rows the rows in silver that are not deleted
 * @param rawValues the values that their lake type could not hold
 * @param capturedAt the source's commit time of the last change in bronze
 * @param derivedAt the same for silver and history
 * @param problem why it is paused or blocked, and the remedy
 */
public record TableStatus(
    TableName table,
    @Nullable String lakeName,
    Phase phase,
    long copiedRows,
    long estimatedRows,
    long changes,
    long rows,
    long rawValues,
    @Nullable Instant capturedAt,
    @Nullable Instant derivedAt,
    @Nullable String problem) {

  /** What is being done for a table. */
  public enum Phase {
    /** It is selected, and something at the source keeps it from starting. */
    BLOCKED,
    /** Its first snapshot is being read; silver and history are still empty. */
    COPYING,
    STREAMING,
    /** Silver and history stand still, at a state that the source once had. */
    PAUSED,
    /** It is in the lake and no longer selected. */
    LEFT_OUT
  }
}
