package dev.laketail.postgres;

import dev.laketail.core.LaketailException;
import dev.laketail.core.Problem;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds what keeps a server or a role from logical replication. */
final class ServerChecks {
  static final int OLDEST_VERSION = 13;

  private final Connections connections;
  private volatile boolean mayReplicate;

  ServerChecks(Connections connections) {
    this.connections = connections;
  }

  /** What the checks need to know about the server. */
  record Facts(
      String role,
      String walLevel,
      boolean standby,
      int freeSlots,
      boolean hasSlot,
      boolean walUncapped,
      boolean countsChanges,
      boolean uncheckedText,
      List<String> serviceRoles) {

    static Facts read(Connection connection, @Nullable String lakeId) throws SQLException {
      return Sql.one(
          connection,
          """
          select current_user, current_setting('wal_level'), pg_is_in_recovery(),
                 current_setting('max_replication_slots')::int
                   - (select count(*) from pg_replication_slots),
                 exists (select from pg_replication_slots where slot_name = ?),
                 current_setting('max_slot_wal_keep_size') = '-1',
                 current_setting('track_counts')::bool, getdatabaseencoding() = 'SQL_ASCII',
                 array(select rolname::text from pg_roles where rolname in
                   ('rds_replication', 'alloydbsuperuser', 'cloudsqlsuperuser', 'azure_pg_admin'))
          """,
          Facts::read,
          lakeId == null ? "" : Slot.nameFor(lakeId));
    }

    private static Facts read(ResultSet row) throws SQLException {
      return new Facts(
          row.getString(1),
          row.getString(2),
          row.getBoolean(3),
          row.getInt(4),
          row.getBoolean(5),
          row.getBoolean(6),
          row.getBoolean(7),
          row.getBoolean(8),
          List.of((String[]) row.getArray(9).getArray()));
    }
  }

  static Problem tooOld(int version) {
    return Problem.error(
        null,
        "The server is PostgreSQL %d, and laketail needs %d or later."
            .formatted(version, OLDEST_VERSION),
        "Upgrade the server.");
  }

  /**
   * Checks the server.
   *
   * @param exactCopies whether some table's copy needs a second slot for a moment
   */
  List<Problem> check(Facts facts, boolean exactCopies) {
    List<Problem> problems = new ArrayList<>();
    if (facts.standby()) {
      problems.add(
          Problem.error(null, "The server is a standby.", "Point the URL at the primary."));
    }
    if (!facts.walLevel().equals("logical")) {
      problems.add(walLevel(facts));
    }
    int spareSlots = facts.freeSlots() - (facts.hasSlot() ? 0 : 1);
    String freeOne =
        "Drop an unused one from pg_replication_slots, or raise max_replication_slots and restart"
            + " the server.";
    if (spareSlots < 0) {
      problems.add(Problem.error(null, "The server has no free replication slot.", freeOne));
    } else if (spareSlots == 0 && exactCopies && !facts.hasSlot()) {
      problems.add(
          Problem.error(
              null,
              "The server has one free replication slot, and copying a table that is not followed"
                  + " by its primary key needs a second for a moment.",
              freeOne));
    }
    tryReplication(facts, problems);
    if (facts.uncheckedText()) {
      problems.add(
          Problem.warning(
              null,
              "The database's encoding is SQL_ASCII, so it may hold text that is not UTF-8, and a"
                  + " table with such text lacks those rows until they are corrected.",
              "Write only UTF-8, or move the data to a UTF8 database."));
    }
    if (facts.walUncapped()) {
      problems.add(
          Problem.warning(
                  null,
                  "max_slot_wal_keep_size is not set, so the slot can fill the server's disk with"
                      + " WAL while laketail is stopped.",
                  "Set it to what the disk can spare.")
              .withSql(
                  "ALTER SYSTEM SET max_slot_wal_keep_size = '50GB';\nSELECT pg_reload_conf();"));
    }
    return problems;
  }

  /** Managed services grant replication in ways that the catalog does not show, so this tries. */
  private void tryReplication(Facts facts, List<Problem> problems) {
    if (mayReplicate) {
      return;
    }
    try {
      connections.callReplication(ServerLog::identify);
      mayReplicate = true;
    } catch (LaketailException e) {
      if (!(e.getCause() instanceof SQLException cause)) {
        throw e;
      }
      String role = Sql.quote(facts.role());
      if (Failures.state(cause).equals(Failures.NO_PRIVILEGE)) {
        problems.add(
            Problem.error(
                    null,
                    "The role " + facts.role() + " may not replicate.",
                    "Give it the REPLICATION attribute.")
                .withSql(
                    facts.serviceRoles().contains("rds_replication")
                        ? "GRANT rds_replication TO " + role + ";"
                        : "ALTER ROLE " + role + " REPLICATION;"));
      } else if (Failures.said(cause).contains("max_wal_senders")) {
        problems.add(
            Problem.error(
                null,
                "The server has no free WAL sender.",
                "Stop another replication client, or raise max_wal_senders and restart the server."));
      } else if (e.kind() == LaketailException.Kind.SETUP) {
        problems.add(
            Problem.error(
                null,
                "The server refused a replication connection: " + Failures.said(cause) + ".",
                "Connect to the server itself, not to a pooler, and check pg_hba.conf."));
      } else {
        throw e;
      }
    }
  }

  private static Problem walLevel(Facts facts) {
    String cause = "wal_level is " + facts.walLevel() + ", and laketail needs logical.";
    List<String> roles = facts.serviceRoles();
    if (roles.isEmpty()) {
      return Problem.error(null, cause, "Change it, then restart the server.")
          .withSql("ALTER SYSTEM SET wal_level = logical;");
    }
    String change;
    if (roles.contains("rds_replication")) {
      change = "Set rds.logical_replication to 1 in the parameter group";
    } else if (roles.contains("alloydbsuperuser")) {
      change = "Set the flag alloydb.logical_decoding to on";
    } else if (roles.contains("cloudsqlsuperuser")) {
      change = "Set the flag cloudsql.logical_decoding to on";
    } else {
      change = "Set the server parameter wal_level to logical";
    }
    return Problem.error(null, cause, change + ", then restart the server.");
  }
}
