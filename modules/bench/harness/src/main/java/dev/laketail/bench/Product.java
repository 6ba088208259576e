package dev.laketail.bench;

import dev.laketail.testkit.Database;
import dev.laketail.testkit.MySqlDatabase;
import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlVersion;
import dev.laketail.testkit.PostgresServer;
import dev.laketail.testkit.Server;
import java.util.Locale;
import java.util.stream.Stream;

/** The servers that the benchmark can run on. */
enum Product {
  POSTGRES("PostgreSQL 18"),
  /** Flink CDC cannot read 8.4. */
  MYSQL("MySQL 8.0"),
  MARIADB("MariaDB");

  private final String title;

  Product(String title) {
    this.title = title;
  }

  String title() {
    return title;
  }

  Server start() {
    return switch (this) {
      // Without autovacuum, no background work falls into one contender's time alone.
      case POSTGRES -> PostgresServer.start(18, "fsync=on", "autovacuum=off");
      case MYSQL ->
          startMySql(
              MySqlVersion.MYSQL_8_0, "innodb_redo_log_capacity=2G", "performance_schema=ON");
      case MARIADB -> startMySql(MySqlVersion.MARIADB, "innodb_log_file_size=2G");
    };
  }

  SourceDatabase source(Database database, Workload workload, double scale) {
    return this == POSTGRES
        ? new PostgresSourceDatabase(database, workload, scale)
        : new MySqlSourceDatabase((MySqlDatabase) database, workload, scale);
  }

  /** With less memory and slower flushing, making the changes would take most of the time. */
  private static Server startMySql(MySqlVersion version, String... own) {
    Stream<String> loading =
        Stream.of(
            "innodb_buffer_pool_size=3G",
            "innodb_flush_log_at_trx_commit=0",
            "innodb_io_capacity=50000",
            "innodb_io_capacity_max=100000");
    return MySqlServer.start(
        version, Stream.concat(loading, Stream.of(own)).toArray(String[]::new));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
