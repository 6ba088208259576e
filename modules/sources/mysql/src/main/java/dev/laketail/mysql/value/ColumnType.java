package dev.laketail.mysql.value;

import org.jspecify.annotations.Nullable;

/**
 * A column's type as the catalog gives it, which is all that is known when an old event is decoded.
 *
 * @param declared COLUMN_TYPE of information_schema.COLUMNS
 * @param charset CHARACTER_SET_NAME of the same row
 */
public record ColumnType(String declared, @Nullable String charset) {
  /** Tells whether an ALTER from the earlier type leaves every cell as it was. */
  public boolean holdsAllOf(ColumnType earlier) {
    return equals(earlier) || Widening.keepsCells(Declaration.of(earlier), Declaration.of(this));
  }
}
