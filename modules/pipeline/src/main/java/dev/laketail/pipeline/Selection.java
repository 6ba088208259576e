package dev.laketail.pipeline;

import dev.laketail.core.TableName;
import dev.laketail.core.source.Source;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Decides which tables are followed. A pattern without a schema holds in every schema that the
 * source selects by default.
 */
final class Selection implements Predicate<TableName> {
  private final Source source;
  private final List<Predicate<TableName>> include;
  private final List<Predicate<TableName>> includeBySchema;
  private final List<Predicate<TableName>> exclude;

  Selection(PipelineSettings settings, Source source) {
    this.source = source;
    includeBySchema =
        settings.include().stream()
            .filter(glob -> glob.contains("."))
            .map(Selection::matcher)
            .toList();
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

  /** Whether a name without a schema can mean this table. */
  boolean isInReach(TableName table) {
    return source.selectsByDefault(table)
        || includeBySchema.stream().anyMatch(each -> each.test(table));
  }

  @Override
  public boolean test(TableName table) {
    return isInReach(table)
        && (include.isEmpty() || include.stream().anyMatch(each -> each.test(table)))
        && exclude.stream().noneMatch(each -> each.test(table));
  }
}
