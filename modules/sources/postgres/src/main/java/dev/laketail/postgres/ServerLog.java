package dev.laketail.postgres;

import java.sql.Connection;
import java.sql.SQLException;

/** Asks a server whose log it has and how far that log goes. */
final class ServerLog {
  private static final int PAGE_HEADER_BYTES = 24;
  private static final int SEGMENT_HEADER_BYTES = 40;

  private ServerLog() {}

  /** Returns the end of the flushed log, in epoch zero. */
  static Place identify(Connection replication) throws SQLException {
    return Sql.one(
        replication,
        "IDENTIFY_SYSTEM",
        row ->
            new Place(
                Place.parse(row.getString("xlogpos")),
                row.getString("systemid"),
                row.getInt("timeline"),
                0,
                false,
                row.getString("dbname")));
  }

  /** Returns whether this server's log is the one that leads up to a place. */
  static boolean contains(Connection replication, Place server, Place place) throws SQLException {
    if (!server.system().equals(place.system()) || server.timeline() < place.timeline()) {
      return false;
    }
    if (server.timeline() == place.timeline()) {
      return server.lsn() >= place.lsn();
    }
    // Each line of the history is an earlier timeline and the LSN at which the server left it.
    return Sql.one(replication, "TIMELINE_HISTORY " + server.timeline(), row -> row.getString(2))
        .lines()
        .map(line -> line.split("\t", -1))
        .anyMatch(
            left ->
                left[0].equals(Integer.toString(place.timeline()))
                    && Place.parse(left[1]) >= place.lsn());
  }

  /** Returns the end of the last record, which a reader of the log will soon reach. */
  static long head(Connection connection) throws SQLException {
    record Ends(long inserted, long flushed) {}
    Ends ends =
        Sql.one(
            connection,
            """
            select pg_current_wal_insert_lsn(), pg_current_wal_flush_lsn(),
                   current_setting('wal_block_size'), pg_size_bytes(current_setting('wal_segment_size'))
            """,
            row ->
                new Ends(
                    recordEnd(Place.parse(row.getString(1)), row.getLong(3), row.getLong(4)),
                    Place.parse(row.getString(2))));
    if (ends.flushed() < ends.inserted()) {
      // Only flushed log is sent, and a tail without a commit can stay unflushed for 15 seconds.
      // Ending a transaction that has an id, and changes nothing, has it flushed at once.
      Sql.execute(connection, "select pg_current_xact_id()");
    }
    return ends.inserted();
  }

  /** When a record fills its page, the insert position is already past the next page's header. */
  static long recordEnd(long insertLsn, long pageBytes, long segmentBytes) {
    if (insertLsn % segmentBytes == SEGMENT_HEADER_BYTES) {
      return insertLsn - SEGMENT_HEADER_BYTES;
    }
    return insertLsn % pageBytes == PAGE_HEADER_BYTES ? insertLsn - PAGE_HEADER_BYTES : insertLsn;
  }
}
