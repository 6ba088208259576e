package dev.laketail.lake;

import java.nio.file.Path;
import java.util.Map;

/**
 * Where a lake is.
 *
 * @param catalog Iceberg catalog properties that replace the defaults of the SQLite catalog
 * @param bronze the namespace of that layer, like {@code silver} and {@code gold}
 */
public record LakeSettings(
    Path path, Map<String, String> catalog, String bronze, String silver, String gold) {

  public static LakeSettings at(Path path) {
    return new LakeSettings(path, Map.of(), "bronze", "silver", "gold");
  }
}
