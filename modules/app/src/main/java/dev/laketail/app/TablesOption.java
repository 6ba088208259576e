package dev.laketail.app;

import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that selects tables. */
final class TablesOption {
  @Option(
      names = "--tables",
      paramLabel = "a,b",
      order = 2,
      description = "Only these tables; replaces source.include.")
  private @Nullable String tables;

  /** Returns the names, or none if the option was not given. */
  List<String> names() {
    if (tables == null) {
      return List.of();
    }
    List<String> names = List.of(tables.strip().split("\\s*,\\s*", -1));
    // An unset shell variable must not turn "these tables" into "all tables".
    if (names.contains("")) {
      throw new LaketailException(
          Kind.SETUP, "--tables has an empty name. Write it as --tables orders,customers.");
    }
    return names;
  }
}
