package dev.laketail.pipeline.repair;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How silver compared with the source, both as of one transaction.
 *
 * @param differingRows exact, unless {@code atLeast}
 * @param examples up to {@link #MAX_EXAMPLES} of them
 * @param note what else a person should know, such as that another program had changed silver
 */
public record Verification(
    long startedMicros,
    long finishedMicros,
    long sourceRows,
    long silverRows,
    long differingRows,
    boolean atLeast,
    List<Difference> examples,
    @Nullable String note) {
  public static final int MAX_EXAMPLES = 100;

  /**
   * One row that differs. Values other than its key are never shown.
   *
   * @param key its columns' lake names and values as text; all columns if the table has no key
   * @param columns those that differ, if both sides have the row
   */
  public record Difference(Kind kind, Map<String, @Nullable String> key, List<String> columns) {}

  /** Which side has a row. */
  public enum Kind {
    MISSING_IN_SILVER,
    ONLY_IN_SILVER,
    DIFFERS
  }
}
