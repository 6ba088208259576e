package dev.laketail.postgres;

import dev.laketail.core.LaketailException;
import dev.laketail.core.source.Source.Retention;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A replication slot as the server lists it.
 *
 * @param reader the process that has it, or zero
 * @param lost whether the server has removed log that it needs
 */
record Slot(
    String name,
    boolean inThisDatabase,
    int reader,
    boolean lost,
    long confirmedLsn,
    long lagBytes,
    long heldBytes,
    String cap) {

  /** A snapshot that sees exactly the transactions whose commit record starts below the LSN. */
  record Export(String slot, long lsn, String snapshot) {}

  static String nameFor(String lakeId) {
    if (!lakeId.matches("[0-9a-f]{16}")) {
      throw new IllegalArgumentException("Not a lake's id: " + lakeId);
    }
    return "laketail_" + lakeId;
  }

  static @Nullable Slot find(Connection connection, String lakeId) throws SQLException {
    List<Slot> slots =
        Sql.list(
            connection,
            """
            select slot_name, database = current_database(), active_pid,
                   wal_status = 'lost' or restart_lsn is null
                     or to_jsonb(s) ->> 'invalidation_reason' is not null,
                   coalesce(confirmed_flush_lsn, '0/0'),
                   greatest(head - confirmed_flush_lsn, 0), greatest(head - restart_lsn, 0),
                   current_setting('max_slot_wal_keep_size')
            from pg_replication_slots s,
                 (select case when pg_is_in_recovery() then pg_last_wal_replay_lsn()
                              else pg_current_wal_lsn() end) w(head)
            where slot_name = ?
            """,
            row ->
                new Slot(
                    row.getString(1),
                    row.getBoolean(2),
                    row.getInt(3),
                    row.getBoolean(4),
                    Place.parse(row.getString(5)),
                    row.getLong(6),
                    row.getLong(7),
                    row.getString(8)),
            nameFor(lakeId));
    return slots.isEmpty() ? null : slots.get(0);
  }

  static boolean hasLogFrom(Connection connection, String lakeId, long lsn) throws SQLException {
    Slot slot = find(connection, lakeId);
    return slot != null && slot.confirmedLsn() <= lsn;
  }

  /** Makes a lake's slot and returns the LSN from which it has every transaction. */
  static long create(Connection replication, String lakeId, Duration wait) throws SQLException {
    String options =
        Sql.majorVersion(replication) >= 17
            ? "(SNAPSHOT 'nothing', FAILOVER)"
            : "NOEXPORT_SNAPSHOT";
    return create(replication, nameFor(lakeId), "LOGICAL pgoutput " + options, wait).lsn();
  }

  /** Makes a temporary slot whose snapshot can be imported until the connection's next command. */
  static Export export(Connection replication, Duration wait) throws SQLException {
    String name = "laketail_copy_" + UUID.randomUUID().toString().replace("-", "");
    return create(replication, name, "TEMPORARY LOGICAL pgoutput EXPORT_SNAPSHOT", wait);
  }

  static void drop(Connection replication, String name) throws SQLException {
    Sql.execute(replication, "DROP_REPLICATION_SLOT " + name);
  }

  /** Refuses a slot that belongs to another database or that some process is reading. */
  void requireFree() {
    if (!inThisDatabase) {
      throw new LaketailException(
          LaketailException.Kind.SETUP,
          "This lake follows another database of this server, through the slot %s. Correct the URL, or give this database a lake of its own."
              .formatted(name));
    }
    if (reader != 0) {
      throw new LaketailException(
          LaketailException.Kind.SOURCE_UNAVAILABLE,
          "The replication slot %s is in use by the server process %d. Stop the other laketail that follows this lake; after a lost connection the server frees the slot by itself."
              .formatted(name, reader));
    }
  }

  Retention retention() {
    String limit =
        cap.equals("-1")
            ? "with no cap, so it can fill the server's disk"
            : "up to " + cap + " (max_slot_wal_keep_size), beyond which the slot is lost";
    String notice =
        lost
            ? "The replication slot %s has been invalidated and holds no WAL.".formatted(name)
            : String.format(
                Locale.ROOT,
                "The replication slot %s holds %.1f MB of WAL and keeps holding more while laketail"
                    + " is stopped, %s.",
                name,
                heldBytes / 1e6,
                limit);
    return new Retention(reader != 0, lagBytes, heldBytes, notice);
  }

  private static Export create(Connection replication, String name, String kind, Duration wait)
      throws SQLException {
    // A new slot waits for every open transaction, and only lock_timeout ends that wait.
    Sql.execute(replication, "set lock_timeout = " + wait.toMillis());
    replication.setNetworkTimeout(Runnable::run, 0);
    try {
      return Sql.one(
          replication,
          "CREATE_REPLICATION_SLOT " + name + " " + kind,
          row ->
              new Export(
                  name,
                  Place.parse(row.getString("consistent_point")),
                  String.valueOf(row.getString("snapshot_name"))));
    } catch (SQLException e) {
      if (!Failures.state(e).equals(Failures.LOCK_TIMEOUT)) {
        throw e;
      }
      throw new LaketailException(
          LaketailException.Kind.SOURCE_UNAVAILABLE,
          "PostgreSQL cannot make a replication slot until its open transactions end, and the oldest is %s. Commit or roll it back."
              .formatted(OpenTransactions.oldest(replication)),
          e);
    }
  }
}
