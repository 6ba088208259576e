package dev.laketail.mysql.client;

import dev.laketail.core.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How long a server keeps its binlog, which it deletes whether or not laketail has read it.
 *
 * @param kept null if for ever
 */
record Retention(@Nullable Duration kept, Rule rule) {
  /** A failure on a Friday may go unnoticed until Tuesday. */
  private static final Duration LONG_WEEKEND = Duration.ofDays(4);

  private static final String KEEP_A_WEEK_ON_RDS =
      "CALL mysql.rds_set_configuration('binlog retention hours', 168);";

  /** What decides the time. */
  enum Rule {
    SERVER,
    RDS,
    /** RDS's own setting, which this account may not read. */
    RDS_HIDDEN
  }

  static Retention read(Session session) {
    Server server = session.server();
    boolean hasDays = !server.mariadb() && server.version() < 80200;
    Row row =
        session
            .query(
                """
                SELECT @@binlog_expire_logs_seconds, %s, 1 /*!80029 AND @@binlog_expire_logs_auto_purge */,
                  @@basedir LIKE '/rdsdbbin/%%', EXISTS (SELECT 1 FROM information_schema.tables
                    WHERE table_schema = 'mysql' AND table_name = 'rds_configuration')
                """
                    .formatted(hasDays ? "@@expire_logs_days" : "0"))
            .get(0);
    if (row.number(4) != 0) {
      String hours =
          "SELECT coalesce(value, 0) FROM mysql.rds_configuration WHERE name = 'binlog retention hours'";
      List<Row> setting = ServerChecks.rowsIfAllowed(session, hours).orElse(List.of());
      if (!setting.isEmpty()) {
        return new Retention(Duration.ofHours(setting.get(0).number(0)), Rule.RDS);
      }
    }
    Duration kept =
        row.number(0) > 0 ? Duration.ofSeconds(row.number(0)) : Duration.ofDays(row.number(1));
    return new Retention(
        kept.isZero() || row.number(2) == 0 ? null : kept,
        row.number(3) != 0 ? Rule.RDS_HIDDEN : Rule.SERVER);
  }

  Optional<Problem> problem(Server server) {
    if (rule == Rule.RDS_HIDDEN) {
      return Optional.of(
          Problem.warning(
                  null,
                  "RDS deletes the binlog within minutes unless `binlog retention hours` is set, and this account cannot see whether it is.",
                  "Set it, and grant the account SELECT on mysql.rds_configuration.")
              .withSql(KEEP_A_WEEK_ON_RDS));
    }
    if (kept == null || kept.compareTo(LONG_WEEKEND) >= 0) {
      return Optional.empty();
    }
    String cause =
        "The server keeps its binlog for %s. If laketail is stopped for longer, changes are gone before it reads them."
            .formatted(kept.toHours() < 2 ? "less than two hours" : kept.toHours() + " hours");
    return Optional.of(
        rule == Rule.RDS
            ? Problem.warning(null, cause, "Keep it for a week.").withSql(KEEP_A_WEEK_ON_RDS)
            : Problem.warning(
                    null,
                    cause,
                    "Keep it for a week, with binlog_expire_logs_seconds. "
                        + ServerChecks.howToSet(server))
                .withSql(ServerChecks.set(server, "binlog_expire_logs_seconds = 604800")));
  }
}
