package dev.laketail.app.sql;

import org.apache.iceberg.catalog.TableIdentifier;

/** A table of the lake, and the schema in which queries find it. */
record LakeTable(String schema, TableIdentifier id) {
  /** Compares as DuckDB does; an empty schema stands for any. */
  boolean isNamed(String otherSchema, String name) {
    return id.name().equalsIgnoreCase(name)
        && (otherSchema.isEmpty() || schema.equalsIgnoreCase(otherSchema));
  }

  String quotedName() {
    return "memory." + Sql.identifier(schema) + "." + Sql.identifier(id.name());
  }
}
