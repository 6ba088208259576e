package dev.laketail.mysql.catalog;

import dev.laketail.core.source.SourceColumn;
import dev.laketail.mysql.value.Codecs;
import dev.laketail.mysql.value.ColumnType;
import org.jspecify.annotations.Nullable;

/**
 * A column at some place in the log.
 *
 * @param computed how the server fills it by itself, such as an expression; empty if it does not
 * @param stated true if it changed again before the catalog could be asked, so that its type is
 *     only what a statement says. That lacks the labels and the character set
 */
public record Column(
    String name, ColumnType type, boolean nullable, String computed, boolean stated) {
  private static final ColumnType ANY_TEXT = new ColumnType("longtext", "utf8mb4");

  static Column stated(String name, String type, String computed) {
    return new Column(name, new ColumnType(type, null), true, computed, true);
  }

  public SourceColumn describe() {
    return new SourceColumn(name, Codecs.lakeType(stated && !hasLakeType() ? ANY_TEXT : type));
  }

  /** Whether changes have a cell for it. */
  public boolean inLog() {
    return stated || Codecs.obstacle(type) == null;
  }

  /**
   * Returns the type to read a stated column with, provided that the table map agrees with it.
   *
   * @param charset what the table map says, if anything
   * @return null if no type is certain
   */
  public @Nullable ColumnType typeWith(@Nullable String charset) {
    boolean text = type.declared().matches("(var)?char\\b.*|\\w*text\\b.*");
    if (!hasLakeType() || (text && (charset == null || charset.equals("binary")))) {
      return null;
    }
    ColumnType whole = new ColumnType(type.declared(), text ? charset : null);
    return Codecs.obstacle(whole) == null ? whole : null;
  }

  public Column named(String next) {
    return new Column(next, type, nullable, computed, stated);
  }

  /** Whether ALTER TABLE from an earlier definition to this one has kept every value. */
  public boolean keepsValuesOf(Column earlier, boolean strict) {
    boolean refusedNulls = strict && !type.declared().startsWith("timestamp");
    return hasWholeType()
        && earlier.hasWholeType()
        && (type.holdsAllOf(earlier.type) || widensFloat(earlier))
        && computed.equals(earlier.computed)
        && ((nullable && !stated) || !earlier.nullable || refusedNulls);
  }

  /** The cells differ, but the lake widens a float just as the server does. */
  private boolean widensFloat(Column earlier) {
    return earlier.type.declared().equals("float") && type.declared().equals("double");
  }

  private boolean hasLakeType() {
    return Codecs.obstacle(type) == null && !type.declared().matches("enum|set");
  }

  /** A statement tells all there is to know of a plain exact number. */
  private boolean hasWholeType() {
    return !stated
        || (type.declared().matches("(\\w*int|decimal)\\b.*")
            && computed.matches("|auto_increment"));
  }
}
