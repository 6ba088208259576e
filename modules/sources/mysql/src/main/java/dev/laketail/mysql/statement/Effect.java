package dev.laketail.mysql.statement;

import dev.laketail.core.TableName;
import org.jspecify.annotations.Nullable;

/**
 * What a statement did to a table.
 *
 * @param table has an empty name where it stands for its whole database
 * @param reason a sentence for the gap that it may cause; it never quotes the statement
 * @param alter what changed in an altered table, or all that a table has which is made from a list
 * @param origin the table whose columns one that has arrived has
 */
public record Effect(
    Kind kind, TableName table, String reason, @Nullable Alter alter, @Nullable TableName origin) {

  /** How much of what was known about the table still holds. */
  public enum Kind {
    TRUNCATED,
    /** Rows were written that the log lacks, and triggers and foreign keys have acted on that. */
    WRITTEN,
    /** Rows came or went that the log lacks, in this table alone. */
    REWRITTEN,
    /** Its columns or keys may have changed, in the way that {@link Effect#alter} tells. */
    ALTERED,
    /** Its columns may have changed in any way. */
    OBSCURED,
    /** Its name now stands for a table that is new or had another. */
    ARRIVED,
    /** Its name now stands for nothing. */
    GONE;

    public boolean changesDefinition() {
      return compareTo(ALTERED) >= 0;
    }
  }

  Effect(Kind kind, TableName table, String reason) {
    this(kind, table, reason, null, null);
  }

  static Effect arrivedFrom(TableName origin, TableName table) {
    return new Effect(Kind.ARRIVED, table, "Another table took its name.", null, origin);
  }

  static Effect renamedAway(TableName table) {
    return new Effect(Kind.GONE, table, "It was renamed.");
  }

  /** Whether a column's name may stand for another column afterwards, or for none. */
  public boolean movesColumns() {
    return kind == Kind.ALTERED ? alter != null && alter.takesNames() : kind.changesDefinition();
  }

  public Effect inWholeDatabase() {
    return new Effect(kind, new TableName(table.schema(), ""), reason);
  }

  public boolean isOfDatabase() {
    return table.name().isEmpty();
  }
}
