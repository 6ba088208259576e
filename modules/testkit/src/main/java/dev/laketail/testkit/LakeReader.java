package dev.laketail.testkit;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Another engine's view of a local lake. It shares no code with laketail. */
public abstract class LakeReader {
  /** The columns that laketail adds to a source's, as a regular expression. */
  static final String ADDED_COLUMNS =
      "_(op|origin|commit_order|row_order|committed_at|ingested_at|batch|source|before|unsent|raw"
          + "|event|deleted|valid_from|valid_to|is_current)";

  LakeReader() {}

  /**
   * Returns the rows of {@code namespace.table} in their {@link Canonical} text: the named columns
   * in that order, or with none named, all but those that laketail adds.
   */
  public final List<List<@Nullable String>> rows(Path lake, String table, String... columns) {
    return scan(lake, table, columns).toList();
  }

  /** Sums up what {@link #rows} would return. */
  public final Checksum checksum(Path lake, String table, String... columns) {
    return Checksum.of(scan(lake, table, columns));
  }

  abstract RowScan scan(Path lake, String table, String... columns);
}
