package dev.laketail.mysql.binlog;

import dev.laketail.mysql.client.Row;
import dev.laketail.mysql.client.Session;
import java.util.List;

/** The binlog has a transaction before queries see it: while it is synced, or awaits a replica. */
public final class Visibility {
  /** On a busy server some commit is always under way, and the log has to tell which. */
  private static final int TRIES_PER_SCAN = 16;

  private Visibility() {}

  /** Returns the present end of the log, once queries see all that comes before it. */
  public static Place awaitHead(Binlog binlog, Session session) {
    Place head = binlog.head(session);
    long deadline = System.nanoTime() + binlog.patience().toNanos();
    for (int tries = 1; !isVisible(binlog, session, head, tries % TRIES_PER_SCAN == 0); tries++) {
      Binlog.pauseUntil(
          deadline,
          "A transaction is in the binlog and has still not committed. It may be waiting for a semi-synchronous replica.");
    }
    return head;
  }

  /** Starts a transaction on MariaDB, which tells exactly where in the log its snapshot stands. */
  public static Place startSnapshot(Session session) {
    session.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
    List<Row> status = session.query("SHOW SESSION STATUS LIKE 'binlog\\_snapshot\\_%'");
    return new Place(status.get(0).text(1), status.get(1).number(1));
  }

  private static boolean isVisible(Binlog binlog, Session session, Place head, boolean mayScan) {
    if (session.server().mariadb()) {
      Place seen = startSnapshot(session);
      session.execute("COMMIT");
      return !seen.isBefore(head) || (mayScan && !hasGroups(binlog, seen, head, 1));
    }
    Place now = binlog.head(session);
    // A transaction owns its GTID, or counts as anonymous, from being logged until it is visible.
    Row server = session.query("SELECT @@global.gtid_owned, @@binlog_order_commits").get(0);
    long underWay =
        Gtids.parse(server.text(0).replaceAll("#\\d+", "")).size()
            + session
                .query("SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'")
                .get(0)
                .number(1);
    // Those under way are the last in the log, so enough later ones show that ours are not.
    return underWay == 0
        || (mayScan && server.number(1) != 0 && hasGroups(binlog, head, now, underWay));
  }

  private static boolean hasGroups(Binlog binlog, Place from, Place to, long atLeast) {
    long[] count = {0};
    binlog.scan(from, to, group -> ++count[0] < atLeast);
    return count[0] >= atLeast;
  }
}
