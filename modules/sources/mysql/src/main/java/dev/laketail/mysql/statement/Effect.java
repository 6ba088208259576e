package dev.laketail.mysql.statement;

import dev.laketail.core.TableName;

/**
 * What a statement did to a table.
 *
 * @param table has an empty name where it stands for its whole database
 * @param reason a sentence for when the lake can no longer follow; it never quotes the statement
 */
public record Effect(Kind kind, TableName table, String reason) {

  /** How much of what was known about the table still holds. */
  public enum Kind {
    TRUNCATED,
    /** Rows changed in a way that the log does not tell. */
    WRITTEN,
    /** Its definition changed, and its values stayed if the new columns can hold them all. */
    REDEFINED,
    /** The same, where the server may have replaced NULLs instead of refusing them. */
    LENIENTLY_REDEFINED,
    /** Its definition and its values may both have changed. */
    REWRITTEN,
    /** Its name, or a column's, now stands for something else or for nothing. */
    REPLACED;

    public boolean changesDefinition() {
      return this != TRUNCATED && this != WRITTEN;
    }
  }

  public boolean isOfDatabase() {
    return table.name().isEmpty();
  }
}
