package dev.laketail.pipeline.capture;

import dev.laketail.core.source.SourceColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Two lists of columns that the log has given for one table. */
record ColumnChange(List<SourceColumn> before, List<SourceColumn> after) {

  /** Whether every column kept its name and place, so that none can have been renamed. */
  boolean keepsNames() {
    return after.size() >= before.size()
        && names(after.subList(0, before.size())).equals(names(before));
  }

  String describe() {
    List<String> parts = new ArrayList<>();
    addMissing("no longer has ", before, after, parts);
    addMissing("now has ", after, before, parts);
    return parts.isEmpty()
        ? "Its columns have changed their order or names."
        : "Its columns have changed: it " + String.join(", and ", parts) + ".";
  }

  private static void addMissing(
      String phrase, List<SourceColumn> from, List<SourceColumn> in, List<String> parts) {
    String missing =
        from.stream()
            .filter(column -> !in.contains(column))
            .map(column -> column.name() + " (" + column.type() + ")")
            .collect(Collectors.joining(", "));
    if (!missing.isEmpty()) {
      parts.add(phrase + missing);
    }
  }

  private static List<String> names(List<SourceColumn> columns) {
    return columns.stream().map(SourceColumn::name).toList();
  }
}
