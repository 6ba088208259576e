package dev.laketail.app.settings;

import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import dev.laketail.core.source.Source;
import dev.laketail.postgres.PostgresSource;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How to reach the source. */
public record SourceSettings(
    String url, Map<String, String> properties, @Nullable String publication) {

  /** Returns the source, which connects when it is first used. */
  public Source open(Map<String, String> environment) {
    if (!PostgresSource.accepts(url)) {
      throw new LaketailException(
          Kind.SETUP,
          "The source's URL is not a PostgreSQL URL, the only kind that this version supports."
              + " Write it as postgres://user@host:5432/database.");
    }
    return PostgresSource.open(url, properties, publication, environment);
  }

  @Override
  public String toString() {
    return SourceUrl.withoutPassword(url);
  }
}
