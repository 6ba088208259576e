package dev.laketail.pipeline.schema;

import dev.laketail.core.source.SourceColumn;
import org.jspecify.annotations.Nullable;

/**
 * One thing that changed in a table's schema.
 *
 * @param column the number of the column among all that the table ever had; -1 for the key
 * @param source the column at the source afterwards
 * @param lakeName its name in the lake afterwards; null if it is excluded
 * @param automatic whether it needs no verdict
 */
public record Edit(
    Kind kind,
    int column,
    @Nullable SourceColumn source,
    @Nullable String lakeName,
    boolean hashed,
    boolean automatic) {

  /** What changed. */
  public enum Kind {
    /** Only in the registry: the table entered the lake. */
    CREATE,
    ADD,
    RENAME,
    DROP,
    /** To a type that Iceberg reads old files as. */
    WIDEN,
    RETYPE,
    KEY
  }
}
