package dev.laketail.mysql.value;

import java.util.Arrays;
import java.util.List;

/** The types that share a codec, by their names in the catalog. */
enum Family {
  INTEGER("tinyint", "smallint", "mediumint", "int", "bigint"),
  DECIMAL("decimal"),
  FLOAT("float", "double"),
  BIT("bit"),
  YEAR("year"),
  DATE("date", "datetime", "timestamp"),
  TIME("time"),
  TEXT("char", "varchar", "tinytext", "text", "mediumtext", "longtext"),
  BINARY("binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob"),
  LABELS("enum", "set"),
  JSON("json"),
  IDENTIFIER("uuid", "inet4", "inet6"),
  VECTOR("vector"),
  GEOMETRY(
      "geometry",
      "point",
      "linestring",
      "polygon",
      "multipoint",
      "multilinestring",
      "multipolygon",
      "geometrycollection",
      "geomcollection"),
  UNKNOWN;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> names;

  Family(String... names) {
    this.names = List.of(names);
  }

  static Family of(String name) {
    return Arrays.stream(values())
        .filter(family -> family.names.contains(name))
        .findFirst()
        .orElse(UNKNOWN);
  }
}
