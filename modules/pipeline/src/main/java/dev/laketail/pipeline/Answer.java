package dev.laketail.pipeline;

import dev.laketail.core.TableName;
import dev.laketail.pipeline.repair.Repair;
import dev.laketail.pipeline.repair.Verification;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What became of a {@link Request}.
 *
 * @param refusal why nothing was done, such as an unknown table, with the next step
 */
public record Answer(@Nullable String refusal, List<OfTable> tables) {

  /**
   * One table's part.
   *
   * @param lakeName null for a table that has not entered the lake
   * @param rows those in silver afterwards
   * @param decided the schema changes that got a verdict
   * @param problem why the work could not be finished, and the remedy
   */
  public record OfTable(
      TableName table,
      @Nullable String lakeName,
      TableStatus.Phase phase,
      long rows,
      @Nullable Verification verification,
      @Nullable Repair repair,
      List<SchemaChange> decided,
      @Nullable String problem) {}
}
