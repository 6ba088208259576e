package dev.laketail.postgres;

import dev.laketail.core.TableName;
import dev.laketail.testkit.Database;
import dev.laketail.testkit.Follower;
import java.time.Duration;
import java.util.Map;

final class Sources {
  private Sources() {}

  static Follower followerOf(Database database) {
    return new Follower(open(database.url(), null));
  }

  static PostgresSource open(String url, String publication) {
    return PostgresSource.open(url, Map.of(), publication, Map.of());
  }

  static PostgresSource impatient(String url) {
    return new PostgresSource(
        new ConnectionSettings(url, Map.of(), Map.of()), null, Duration.ofMillis(300));
  }

  static TableName table(String name) {
    return new TableName("public", name);
  }
}
