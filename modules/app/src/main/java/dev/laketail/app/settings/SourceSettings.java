package dev.laketail.app.settings;

import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import dev.laketail.core.source.Source;
import dev.laketail.mysql.MySqlSource;
import dev.laketail.postgres.PostgresSource;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How to reach the source. Nothing else asks which kind of database it is. */
public record SourceSettings(
    String url, Map<String, String> properties, @Nullable String publication) {

  /**
   * What messages and settings files say differently for each kind of database.
   *
   * @param passwordPlaces where a password that the URL lacks is looked for
   * @param defaultTables what is followed without {@code source.include}
   */
  public record Wording(
      String passwordVariable,
      String passwordPlaces,
      String includeExample,
      String defaultTables) {}

  /** Returns the source, which connects when it is first used. */
  public Source open(Map<String, String> environment) {
    if (PostgresSource.accepts(url)) {
      return PostgresSource.open(url, properties, publication, environment);
    }
    if (!MySqlSource.accepts(url)) {
      throw new LaketailException(
          Kind.SETUP,
          "The source's URL is not that of a PostgreSQL, MySQL or MariaDB database. Write it as"
              + " postgres://user@host:5432/database or mysql://user@host:3306/database.");
    }
    if (publication != null) {
      throw new LaketailException(
          Kind.SETUP,
          "source.publication is set, and only PostgreSQL has publications. Remove it, and choose"
              + " the tables with source.include.");
    }
    return MySqlSource.open(url, properties, environment);
  }

  public Wording wording() {
    return MySqlSource.accepts(url)
        ? new Wording("MYSQL_PWD", "MYSQL_PWD", "shop.*", "every table of the URL's database")
        : new Wording("PGPASSWORD", "PGPASSWORD or ~/.pgpass", "public.*", "every table");
  }

  @Override
  public String toString() {
    return SourceUrl.withoutPassword(url);
  }
}
