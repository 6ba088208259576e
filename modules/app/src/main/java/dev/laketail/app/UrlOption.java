package dev.laketail.app;

import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The source's URL, for a command whose arguments are names. It may stand among them. */
final class UrlOption {
  @Option(
      names = "--url",
      paramLabel = "URL",
      order = 9,
      description =
          "The database, if no run is active; replaces source.url. An argument with :// does the"
              + " same. Without either, it is the one that the lake last followed.")
  private @Nullable String url;

  @Nullable String value() {
    return url;
  }

  /** Takes the URL out of the arguments, and returns the others. */
  List<String> namesAmong(List<String> arguments) {
    List<String> names = new ArrayList<>();
    for (String argument : arguments) {
      if (argument.isEmpty()) {
        throw new LaketailException(Kind.SETUP, "An argument is empty. Give it a name.");
      } else if (!argument.contains("://")) {
        names.add(argument);
      } else if (url == null) {
        url = argument;
      } else {
        throw new LaketailException(Kind.SETUP, "There are two URLs. Keep one.");
      }
    }
    return names;
  }

  /** The same, where too few names are an error with the message given. */
  List<String> namesAmong(List<String> arguments, int atLeast, String missing) {
    List<String> names = namesAmong(arguments);
    if (names.size() < atLeast) {
      throw new LaketailException(Kind.SETUP, missing);
    }
    return names;
  }
}
