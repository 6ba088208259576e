package dev.laketail.mysql.catalog;

import dev.laketail.core.source.SourceColumn;
import dev.laketail.mysql.value.Codecs;
import dev.laketail.mysql.value.ColumnType;

/**
 * A column as the catalog describes it.
 *
 * @param computed how the server fills it by itself, such as an expression; empty if it does not
 */
public record Column(String name, ColumnType type, boolean nullable, String computed) {
  public SourceColumn describe() {
    return new SourceColumn(name, Codecs.lakeType(type));
  }

  /** Whether ALTER TABLE from an earlier definition to this one has kept every value. */
  boolean keepsValuesOf(Column earlier, boolean strict) {
    boolean refusedNulls = strict && !type.declared().startsWith("timestamp");
    return name.equals(earlier.name)
        && type.holdsAllOf(earlier.type)
        && computed.equals(earlier.computed)
        && (nullable || !earlier.nullable || refusedNulls);
  }
}
