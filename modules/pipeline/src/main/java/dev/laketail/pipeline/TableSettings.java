package dev.laketail.pipeline;

import dev.laketail.core.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one table. Columns go by their names at the source.
 *
 * @param lakeName the table's name in the lake, or null for the default
 * @param key replaces the source's key unless empty
 * @param columns the only columns to capture, or empty for all but those in {@code exclude}
 * @param partitionBy entries such as {@code region}, {@code day(created_at)}, {@code bucket(8, id)}
 * @param track the only columns whose change opens a version, or empty for all but {@code ignore}
 */
public record TableSettings(
    @Nullable String lakeName,
    List<String> key,
    boolean softDeletes,
    List<String> columns,
    List<String> exclude,
    List<String> hash,
    List<String> partitionBy,
    boolean history,
    List<String> track,
    List<String> ignore) {

  public static final TableSettings DEFAULT =
      new TableSettings(
          null, List.of(), false, List.of(), List.of(), List.of(), List.of(), true, List.of(),
          List.of());

  /** An entry with the table's schema replaces one without. */
  static TableSettings of(TableName table, Map<String, TableSettings> entries) {
    return entries.getOrDefault(table.toString(), entries.getOrDefault(table.name(), DEFAULT));
  }
}
