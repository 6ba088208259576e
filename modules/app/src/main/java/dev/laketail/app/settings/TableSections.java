package dev.laketail.app.settings;

import dev.laketail.pipeline.TableSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the sections under {@code tables}. */
final class TableSections {
  private TableSections() {}

  static Map<String, TableSettings> read(Setting tables, boolean hasHashKey) {
    Map<String, TableSettings> settings = new LinkedHashMap<>();
    tables.entries().forEach((name, section) -> settings.put(name, table(section, hasHashKey)));
    return settings;
  }

  private static TableSettings table(Setting table, boolean hasHashKey) {
    table.allowing("as", "key", "deletes", "exclude", "columns", "hash", "partition_by", "history");
    refuseBoth(table, "columns", "exclude");
    List<String> hash = table.get("hash").names();
    if (!hash.isEmpty() && !hasHashKey) {
      throw table.get("hash").invalid("needs a key. Add the line \"hash_key: ${HASH_KEY}\".");
    }
    Setting history = table.get("history");
    boolean isSwitch = history.isScalar();
    if (!isSwitch) {
      refuseBoth(history.allowing("track", "ignore"), "track", "ignore");
    }
    return new TableSettings(
        table.get("as").textOrNull(),
        table.get("key").names(),
        table.get("deletes").oneOf("hard", "soft").equals("soft"),
        table.get("columns").allowList(),
        table.get("exclude").names(),
        hash,
        partitions(table.get("partition_by")),
        !isSwitch || history.flagOr(true),
        isSwitch ? List.of() : history.get("track").allowList(),
        isSwitch ? List.of() : history.get("ignore").names());
  }

  private static List<String> partitions(Setting setting) {
    List<String> entries = setting.names();
    // Inside brackets, YAML cuts bucket(8, id) in two at the comma.
    if (entries.stream().anyMatch(entry -> entry.contains("(") && !entry.contains(")"))) {
      throw setting.invalid("has an open parenthesis. Quote the entry, as in [\"bucket(8, id)\"].");
    }
    return entries;
  }

  private static void refuseBoth(Setting section, String allowed, String denied) {
    if (section.get(allowed).isSet() && !section.get(denied).names().isEmpty()) {
      throw section.get(denied).invalid("cannot be combined with " + allowed + ". Keep one.");
    }
  }
}
