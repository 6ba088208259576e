package dev.laketail.mysql.catalog;

import dev.laketail.core.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Tells the tables that gh-ost and pt-online-schema-change make beside the one they alter. */
final class HelperTables {
  private static final int MAX_NAME_LENGTH = 64;
  private static final Pattern HELPER = Pattern.compile("(?s)_(.+)_(?:gh[ock]|del|new|old)");
  private static final Pattern DATED = Pattern.compile("(?s)_(.+)_\\d{14}_del");

  /** A cut-over may leave a moment in which the altered table is missing. */
  private Set<TableName> lastTables = Set.of();

  private Set<TableName> lastHelpers = Set.of();

  /** Takes all tables that there are now, and returns those that are no helpers. */
  synchronized List<TableName> without(List<TableName> tables) {
    Set<TableName> recent = new HashSet<>(lastTables);
    recent.addAll(tables);
    Set<TableName> helpers =
        tables.stream()
            .filter(table -> lastHelpers.contains(table) || helps(table, recent))
            .collect(Collectors.toSet());
    lastTables = Set.copyOf(tables);
    lastHelpers = helpers;
    return tables.stream().filter(table -> !helpers.contains(table)).toList();
  }

  private static boolean helps(TableName helper, Set<TableName> tables) {
    String name = helper.name();
    if (!name.startsWith("_")) {
      return false;
    }
    // Both tools shorten a name that would be too long: one the table's part, one the end.
    boolean shortened = name.length() == MAX_NAME_LENGTH;
    for (Pattern form : List.of(HELPER, DATED)) {
      Matcher parts = form.matcher(name);
      if (parts.matches() && isAnyOf(parts.group(1), shortened, helper, tables)) {
        return true;
      }
    }
    return shortened
        && isAnyOf(name.substring(1).replaceFirst("_(ne?|ol?)?$", ""), true, helper, tables);
  }

  /** A name that is taken gets more underscores in front. */
  private static boolean isAnyOf(
      String padded, boolean shortened, TableName helper, Set<TableName> tables) {
    return IntStream.range(0, padded.length())
        .takeWhile(start -> start == 0 || padded.charAt(start - 1) == '_')
        .mapToObj(padded::substring)
        .anyMatch(
            name ->
                shortened
                    ? tables.stream().anyMatch(table -> startsWith(table, name, helper))
                    : tables.contains(new TableName(helper.schema(), name)));
  }

  private static boolean startsWith(TableName table, String start, TableName helper) {
    return !table.equals(helper)
        && table.schema().equals(helper.schema())
        && table.name().startsWith(start);
  }
}
