package dev.laketail.pipeline.schema;

import dev.laketail.core.ValueType;
import dev.laketail.core.source.SourceColumn;

/** A captured column, with the name that it has in the lake. */
public record LakeColumn(SourceColumn source, String name, boolean hashed) {
  public ValueType type() {
    return hashed ? ValueType.STRING : source.type();
  }
}
