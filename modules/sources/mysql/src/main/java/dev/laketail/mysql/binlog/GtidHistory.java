package dev.laketail.mysql.binlog;

import dev.laketail.mysql.client.Row;
import dev.laketail.mysql.client.Session;
import dev.laketail.mysql.client.Sql;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a server has executed, and which of that its binlog still holds. */
final class GtidHistory {
  private final Binlog binlog;
  private final boolean mariadb;
  private final boolean named;
  private final boolean readOnly;
  private final Gtids executed;

  /** MySQL's purged transactions, or the last that MariaDB has replicated in each domain. */
  private final Gtids elsewhere;

  GtidHistory(Binlog binlog, Session session) {
    this.binlog = binlog;
    mariadb = session.server().mariadb();
    Row state =
        session
            .query(
                mariadb
                    ? "SELECT @@gtid_binlog_state, @@gtid_slave_pos, 'ON', @@read_only"
                    : "SELECT @@global.gtid_executed, @@gtid_purged, @@gtid_mode, @@read_only")
            .get(0);
    executed = Gtids.parse(state.text(0));
    elsewhere = Gtids.parse(state.text(1));
    named = state.text(2).startsWith("ON");
    readOnly = !state.text(3).matches("0|OFF");
  }

  Gtids executed() {
    return executed;
  }

  /** Whether the server gives its transactions GTIDs. */
  boolean isNamed() {
    return named;
  }

  boolean isReadOnly() {
    return readOnly;
  }

  boolean hasAll(Gtids gtids) {
    return mariadb
        ? gtids.lastByDomain().values().stream()
            .allMatch(last -> executed.contains(last) || elsewhere.contains(last))
        : executed.containsAll(gtids);
  }

  /** Returns the start of the last file that every other transaction is in or after, if any. */
  @Nullable Place startOfAllBut(Gtids taken) {
    boolean logged =
        mariadb
            ? elsewhere.lastByDomain().values().stream()
                .allMatch(last -> executed.contains(last) || taken.contains(last))
            : taken.containsAll(elsewhere);
    List<Place> files = binlog.files();
    for (int i = files.size() - 1; logged && i >= 0; i--) {
      Place start = Place.startOf(files.get(i).file());
      Gtids before = before(start.file());
      if (taken.containsAll(before)) {
        return !mariadb || joinsUp(taken, before, start) ? start : null;
      }
    }
    return null;
  }

  /** Returns the transactions that were logged before a file. */
  Gtids before(String file) {
    String sql = "SHOW BINLOG EVENTS IN " + Sql.literal(file) + " LIMIT 3";
    return binlog.call(session -> session.query(sql)).stream()
        .filter(event -> event.text(2).matches("Previous_gtids|Gtid_list"))
        .map(event -> Gtids.parse(event.text(5)))
        .findFirst()
        .orElseGet(Gtids::new);
  }

  /** A MariaDB that was set up from a backup keeps no note of where its own log begins. */
  private boolean joinsUp(Gtids taken, Gtids before, Place start) {
    Set<String> unseen = new HashSet<>(executed.lastByDomain().keySet());
    unseen.removeAll(before.lastByDomain().keySet());
    Map<String, Gtid> last = taken.lastByDomain();
    boolean[] joins = {true};
    binlog.scan(
        start,
        unseen.isEmpty() ? start : binlog.call(binlog::head),
        group -> {
          Gtid first = group.gtid();
          if (first != null && unseen.remove(first.domain())) {
            Gtid known = last.get(first.domain());
            joins[0] &= first.number() <= (known == null ? 0 : known.number()) + 1;
          }
          return !unseen.isEmpty();
        });
    return joins[0];
  }
}
