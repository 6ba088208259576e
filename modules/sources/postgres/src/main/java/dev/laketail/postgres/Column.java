package dev.laketail.postgres;

import dev.laketail.core.source.SourceColumn;
import dev.laketail.postgres.value.ColumnCodec;

/**
 * A column as the catalog describes it.
 *
 * @param version changes whenever the column's definition is written
 */
record Column(
    int number,
    String name,
    long typeOid,
    ColumnCodec codec,
    Generation generation,
    String version) {

  enum Generation {
    NONE,
    STORED,
    VIRTUAL
  }

  SourceColumn describe() {
    return new SourceColumn(name, codec.type());
  }
}
