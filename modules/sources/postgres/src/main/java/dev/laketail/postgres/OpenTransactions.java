package dev.laketail.postgres;

import dev.laketail.core.LaketailException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Names and waits for the source's open transactions, without taking a lock. */
final class OpenTransactions {
  private static final Logger LOG = LoggerFactory.getLogger(OpenTransactions.class);
  private static final long REPORT_EVERY_MILLIS = 10_000;
  private static final long LONGEST_PAUSE_MILLIS = 500;

  /** Describes the holder of the lock {@code l}; its query is left out, as it may hold values. */
  private static final String HOLDER =
      """
      coalesce((select format('that of process %s (role %s, application "%s")',
                              pid, usename, application_name)
                from pg_stat_get_activity(l.pid) a, pg_get_userbyid(usesysid) usename
                where a.pid = l.pid),
               'a prepared transaction (see pg_prepared_xacts)')
      """;

  private record Writer(String transaction, boolean prepared, String description) {}

  private OpenTransactions() {}

  static String oldest(Connection connection) throws SQLException {
    List<String> oldest =
        Sql.strings(
            connection,
            "select "
                + HOLDER
                + " from pg_locks l where locktype = 'transactionid' and granted"
                + " order by age(transactionid) desc limit 1");
    return oldest.isEmpty() ? "one that has just ended" : oldest.get(0);
  }

  /**
   * Waits for the transactions that have written to a table so far. They keep their locks until
   * queries see their changes, which is later than the log has them.
   */
  static void awaitWriters(Connection connection, Table table) throws SQLException {
    if (await(connection, table, writer -> true)) {
      // One of them may live on under another id, as a prepared transaction.
      await(connection, table, Writer::prepared);
    }
  }

  /**
   * Waits until queries see what a transaction in the log has done to a relation's definition. The
   * log has a commit before they do, and for longer if a synchronous standby is slow.
   */
  static void awaitAlteration(Connection connection, long relation, long xid, Duration patience)
      throws SQLException {
    String locks =
        """
        select virtualtransaction from pg_locks where granted
        group by 1
        having bool_or(transactionid::text = ? and mode = 'ExclusiveLock')
           and bool_or(relation = ?::oid and mode = 'AccessExclusiveLock')
        """;
    long waitedMillis = 0;
    while (!Sql.strings(connection, locks, Long.toString(xid), relation).isEmpty()) {
      if (waitedMillis >= patience.toMillis()) {
        throw new LaketailException(
            LaketailException.Kind.SOURCE_UNAVAILABLE,
            "The transaction %d has altered a table and is in the log, but queries do not see it yet. Check the server's synchronous standbys."
                .formatted(xid));
      }
      waitedMillis += pauseAfter(waitedMillis);
    }
  }

  private static long pauseAfter(long waitedMillis) {
    long millis = Math.min(5 + waitedMillis / 2, LONGEST_PAUSE_MILLIS);
    pause(millis);
    return millis;
  }

  private static boolean await(Connection connection, Table table, Predicate<Writer> wanted)
      throws SQLException {
    List<Writer> open = writers(connection, table, wanted);
    Set<String> awaited = open.stream().map(Writer::transaction).collect(Collectors.toSet());
    long waitedMillis = 0;
    long reportAtMillis = REPORT_EVERY_MILLIS;
    while (!open.isEmpty()) {
      if (waitedMillis >= reportAtMillis) {
        LOG.info(
            "The copy of {} is waiting for a transaction that wrote to it: {}",
            table.name(),
            open.get(0).description());
        reportAtMillis *= 2;
      }
      waitedMillis += pauseAfter(waitedMillis);
      open = writers(connection, table, writer -> awaited.contains(writer.transaction()));
    }
    return !awaited.isEmpty();
  }

  private static List<Writer> writers(Connection connection, Table table, Predicate<Writer> wanted)
      throws SQLException {
    return Sql.list(
            connection,
            "select virtualtransaction, pid is null, "
                + HOLDER
                + """
                from pg_locks l
                where locktype = 'relation' and granted and relation = any (?::text::oid[])
                  and database = (select oid from pg_database where datname = current_database())
                  and mode in ('RowExclusiveLock', 'ShareRowExclusiveLock', 'ExclusiveLock',
                               'AccessExclusiveLock')
                """,
            row -> new Writer(row.getString(1), row.getBoolean(2), row.getString(3)),
            Sql.oids(table.relations().stream().map(Relation::oid).toList()))
        .stream()
        .filter(wanted)
        .toList();
  }

  static void pause(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LaketailException(
          LaketailException.Kind.SOURCE_UNAVAILABLE, "The wait for the source was interrupted.", e);
    }
  }
}
