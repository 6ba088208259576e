package dev.laketail.postgres;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits for sessions to report the rows that they have changed, which they do with a delay. */
final class Statistics {
  private static final Logger LOG = LoggerFactory.getLogger(Statistics.class);

  /** A session reports when it ends, and at the latest after ten idle seconds. */
  private static final Duration SESSION_DELAY = Duration.ofSeconds(11);

  /** Before 15, a collector process passes reports on every half second. */
  private static final Duration COLLECTOR_DELAY = Duration.ofSeconds(1);

  private static final long POLL_MILLIS = 50;

  private Statistics() {}

  static void awaitReported(Connections connections, BooleanSupplier cancelled) {
    if (connections.call(Sql::majorVersion) < 15) {
      OpenTransactions.pause(COLLECTOR_DELAY.toMillis());
      return;
    }
    long deadline = System.nanoTime() + SESSION_DELAY.toNanos();
    Set<Integer> awaited = connections.call(Statistics::recentSessions);
    awaited.removeAll(connections.processIds());
    if (!awaited.isEmpty()) {
      LOG.info(
          "Waiting up to {} s for the server's statistics, which alone show updates of tables without a replica identity.",
          SESSION_DELAY.toSeconds());
    }
    while (!awaited.isEmpty() && System.nanoTime() - deadline < 0 && !cancelled.getAsBoolean()) {
      OpenTransactions.pause(POLL_MILLIS);
      awaited.retainAll(connections.call(Statistics::recentSessions));
    }
  }

  /** A role that may not see another's session has to assume that it was active just now. */
  private static Set<Integer> recentSessions(Connection connection) throws SQLException {
    return new HashSet<>(
        Sql.list(
            connection,
            """
            select pid from pg_stat_activity
            where datname = current_database() and usesysid is not null
              and backend_type is distinct from 'walsender'
              and (state is distinct from 'idle' or state_change > now() - ? * interval '1 s')
            """,
            row -> row.getInt(1),
            SESSION_DELAY.toSeconds()));
  }
}
