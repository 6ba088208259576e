package dev.laketail.pipeline;

import dev.laketail.core.TableName;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Decides which tables are followed. A pattern without a schema holds in every schema. */
final class Selection implements Predicate<TableName> {
  private final List<Predicate<TableName>> include;
  private final List<Predicate<TableName>> exclude;

  Selection(PipelineSettings settings) {
    include = settings.include().stream().map(Selection::matcher).toList();
    exclude = settings.exclude().stream().map(Selection::matcher).toList();
  }

  static boolean names(String name, TableName table) {
    return name.equals(table.name()) || name.equals(table.toString());
  }

  static Predicate<TableName> matcher(String glob) {
    Pattern pattern =
        Pattern.compile(
            Arrays.stream(glob.split("\\*+", -1))
                .map(Pattern::quote)
                .collect(Collectors.joining(".*")),
            Pattern.DOTALL);
    return table ->
        pattern.matcher(table.name()).matches()
            || (glob.contains(".") && pattern.matcher(table.toString()).matches());
  }

  @Override
  public boolean test(TableName table) {
    return (include.isEmpty() || include.stream().anyMatch(each -> each.test(table)))
        && exclude.stream().noneMatch(each -> each.test(table));
  }
}
