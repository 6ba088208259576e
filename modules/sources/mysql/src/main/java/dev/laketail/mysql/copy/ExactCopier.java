package dev.laketail.mysql.copy;

import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import dev.laketail.core.source.RowSink;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.mysql.binlog.Binlog;
import dev.laketail.mysql.binlog.Group;
import dev.laketail.mysql.binlog.Place;
import dev.laketail.mysql.binlog.Visibility;
import dev.laketail.mysql.catalog.Names;
import dev.laketail.mysql.client.Failures;
import dev.laketail.mysql.client.Session;
import dev.laketail.mysql.client.Sql;
import dev.laketail.mysql.value.Codecs;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table as of one place in the log. MySQL does not say where a snapshot stands, but one
 * stands anywhere between two places that no change of the table lies between.
 */
public final class ExactCopier {
  private static final String START = "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY";
  private static final int TRIES_PER_LOCK = 20;

  private final Binlog binlog;
  private final Codecs codecs;
  private final TableName table;

  public ExactCopier(Binlog binlog, Codecs codecs, TableName table) {
    this.binlog = binlog;
    this.codecs = codecs;
    this.table = table;
  }

  public void copy(List<SourceColumn> columns, RowSink sink) {
    binlog.call(
        session -> {
          if (TableReader.held(session, table).isTransactional()) {
            read(session, startSnapshot(session), columns, sink);
            session.execute("COMMIT");
          } else {
            readWithoutSnapshot(session, columns, sink);
          }
          return sink;
        });
  }

  private Place startSnapshot(Session session) {
    if (session.server().mariadb()) {
      Visibility.awaitHead(binlog, session);
      return Visibility.startSnapshot(session);
    }
    long deadline = System.nanoTime() + binlog.patience().toNanos();
    for (int tries = 1; ; tries++) {
      Place exact =
          tries % TRIES_PER_LOCK == 0
              ? binlog.call(locker -> startUnderLock(session, locker)).orElse(null)
              : startIfQuiet(session);
      if (exact != null) {
        return exact;
      }
      Binlog.pauseUntil(deadline, neverQuiet());
    }
  }

  private @Nullable Place startIfQuiet(Session session) {
    Place visible = Visibility.awaitHead(binlog, session);
    session.execute(START);
    Place head = binlog.head(session);
    if (isChanged(session, visible, head)) {
      session.execute("COMMIT");
      return null;
    }
    return head;
  }

  /** Holds up the table's writers for the moment that it takes to start the snapshot. */
  private Optional<Place> startUnderLock(Session session, Session locker) {
    if (!lock(locker)) {
      return Optional.empty();
    }
    session.execute(START);
    Place head = binlog.head(session);
    locker.execute("UNLOCK TABLES");
    return Optional.of(head);
  }

  /** Such an engine keeps writers waiting while it is read, with or without a lock of ours. */
  private void readWithoutSnapshot(Session session, List<SourceColumn> columns, RowSink sink) {
    boolean locked = lock(session);
    Place start = Visibility.awaitHead(binlog, session);
    read(session, start, columns, sink);
    if (locked) {
      session.execute("UNLOCK TABLES");
    } else if (isChanged(session, start, binlog.head(session))) {
      throw new LaketailException(LaketailException.Kind.SOURCE_UNAVAILABLE, neverQuiet());
    }
  }

  private void read(Session session, Place place, List<SourceColumn> columns, RowSink sink) {
    new TableReader(session, table, codecs)
        .read(columns, ChunkPlanner.WHOLE, binlog.order(place), place.toString(), sink);
  }

  private boolean lock(Session session) {
    try {
      session.execute("LOCK TABLES " + Sql.name(table) + " READ");
      return true;
    } catch (LaketailException e) {
      if (Failures.isOutOfReach(e) || Failures.isLockTimeout(e)) {
        return false;
      }
      throw e;
    }
  }

  private boolean isChanged(Session session, Place from, Place to) {
    Names names = Names.of(session);
    boolean[] changed = {false};
    binlog.scan(
        from,
        to,
        group -> {
          changed[0] =
              group.outcome() == Group.Outcome.COMMITS_PREPARED
                  || group.tables().stream()
                      .anyMatch(each -> names.fold(each).equals(names.fold(table)))
                  || group.effects().stream().anyMatch(effect -> names.concerns(effect, table));
          return !changed[0];
        });
    return changed[0];
  }

  private String neverQuiet() {
    return table
        + " is not followed by a primary key and is written all the time, so its copy needs a short lock. Grant this user LOCK TABLES on its database.";
  }
}
