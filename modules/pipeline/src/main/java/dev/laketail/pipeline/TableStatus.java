package dev.laketail.pipeline;

import dev.laketail.core.TableName;
import java.time.Instant;
import java.util.List;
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
 * @param problem what needs a person, and the remedy
 * @param gap the last gap, open or repaired
 * @param waiting the schema changes that wait for a verdict
 * @param verified the last verification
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
    @Nullable String problem,
    @Nullable GapStatus gap,
    List<SchemaChange> waiting,
    @Nullable Verified verified) {

  /**
   * A time in which the log did not tell everything.
   *
   * @param repairedAt null while it is open
   * @param repairedRows the rows that the repair inserted, updated or deleted
   */
  public record GapStatus(
      String reason, Instant foundAt, @Nullable Instant repairedAt, long repairedRows) {}

  /** How many rows differed, and whether a repair has followed. */
  public record Verified(Instant at, long differingRows, boolean repaired) {}

  /** What is being done for a table. */
  public enum Phase {
    /** It is selected, and something at the source keeps it from starting. */
    BLOCKED,
    /** Its first snapshot is being read; silver and history are still empty. */
    COPYING,
    STREAMING,
    /** Changes flow, and some rows may differ from the source until it has been read again. */
    REPAIRING,
    /** Silver and history stand still, at a state that the source once had. */
    PAUSED,
    /** The source no longer has it, and the lake keeps its data. */
    DROPPED,
    /** It is in the lake and no longer selected. */
    LEFT_OUT
  }
}
