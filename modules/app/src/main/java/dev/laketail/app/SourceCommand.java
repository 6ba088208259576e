package dev.laketail.app;

import dev.laketail.app.settings.Settings;
import dev.laketail.core.source.Source;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** A command that talks to the source. */
abstract class SourceCommand extends BaseCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "URL",
      description =
          "The database, as postgres://user@host/name or mysql://user@host/name; replaces source.url.")
  @Nullable String url;

  final Source openSource(Settings settings) {
    return settings.source(url).open(invocation().environment());
  }
}
