package dev.laketail.pipeline;

import java.util.List;
import java.util.Map;

/**
 * A command's work, for a running pipeline or for the command itself.
 *
 * @param tables by their names in the lake or at the source; none for all, where that is allowed
 * @param columns those of a verdict; none approves all that waits
 * @param settings the command's own settings of tables, which a rebuild goes by
 */
public record Request(
    Kind kind, List<String> tables, List<String> columns, Map<String, TableSettings> settings) {

  /** What to do. */
  public enum Kind {
    VERIFY,
    VERIFY_AND_REPAIR,
    RESYNC,
    RESYNC_AND_ACCEPT,
    /** Closes the gaps that are open, and opens none. */
    REPAIR,
    REBUILD,
    APPROVE,
    REJECT;

    public boolean needsSource() {
      return this != REBUILD && this != APPROVE && this != REJECT;
    }
  }
}
