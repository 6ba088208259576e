package dev.laketail.mysql.binlog;

import dev.laketail.core.LaketailException;
import dev.laketail.mysql.client.Row;
import dev.laketail.mysql.client.Session;
import dev.laketail.mysql.client.Sessions;
import dev.laketail.mysql.value.Codecs;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One server's binlog, as a lake orders it. Every session that it is given must be of that server,
 * as the same address may lead to another at any time.
 *
 * <p>Order bits: [0][file: 26][offset: 37]. A transaction's order is that of its start plus one.
 */
public final class Binlog {
  private static final int OFFSET_BITS = 37;
  private static final int FILE_BITS = Long.SIZE - 1 - OFFSET_BITS;

  /** Another log starts this many files on, past any order that a table has noted of the last. */
  private static final int EPOCH_FILES = 1 << 16;

  private static final Duration RETRY = Duration.ofMillis(2);

  private final Sessions sessions;
  private final QueryEvents queries;
  private final Duration patience;
  private final Damage damage;
  private final String server;

  /** What a file's number must be raised by to give its part of an order. */
  private final long shift;

  public Binlog(Sessions sessions, Codecs codecs, Duration patience, Damage damage, String server) {
    this(sessions, new QueryEvents(sessions, codecs), patience, damage, server, 0);
  }

  private Binlog(
      Sessions sessions,
      QueryEvents queries,
      Duration patience,
      Damage damage,
      String server,
      long shift) {
    this.sessions = sessions;
    this.queries = queries;
    this.patience = patience;
    this.damage = damage;
    this.server = server;
    this.shift = shift;
  }

  /** Returns this log numbered so that a place has an order. */
  Binlog numbered(Place place, long order) {
    return new Binlog(
        sessions, queries, patience, damage, server, (order >>> OFFSET_BITS) - place.fileNumber());
  }

  /** Returns this log numbered so that a place comes after an order of another log. */
  Binlog numberedAfter(Place place, long order) {
    return numbered(place, order + ((long) EPOCH_FILES << OFFSET_BITS));
  }

  public long order(Place place) {
    long file = place.fileNumber() + shift;
    if (file >>> FILE_BITS != 0 || place.offset() >>> OFFSET_BITS != 0) {
      throw new LaketailException(
          LaketailException.Kind.FAILURE,
          "The binlog position %s is beyond what this lake can order. Start a new lake."
              .formatted(place));
    }
    return file << OFFSET_BITS | place.offset();
  }

  Damage damage() {
    return damage;
  }

  String server() {
    return server;
  }

  public Duration patience() {
    return patience;
  }

  public <T> T call(Function<Session, T> work) {
    return sessions.call(session -> work.apply(verified(session)));
  }

  /** Returns the end of the last group that was written, which may not be visible yet. */
  public Place head(Session session) {
    Row status = session.query(session.server().showBinlogStatus()).get(0);
    return new Place(status.text(0), status.number(1));
  }

  /** Returns the end of each file that the server still has, oldest first. */
  public List<Place> files() {
    return call(session -> session.query("SHOW BINARY LOGS")).stream()
        .map(file -> new Place(file.text(0), file.number(1)))
        .toList();
  }

  /** Returns the character set of a logged column, if the table map tells it. */
  public @Nullable String charsetOf(TableMap map, int column) {
    int collation = map.collation(column);
    return collation == 0 ? null : queries.charsetOf(collation);
  }

  /** Reads on for as long as the server logs, as a replica with this id would. */
  public Groups follow(Place from, long serverId) {
    return new Groups(open(from, serverId), queries);
  }

  /** Shows the groups between two places to a visitor, until it returns false. */
  public void scan(Place from, Place to, Predicate<Group> visitor) {
    long deadline = System.nanoTime() + patience.toNanos();
    Place reached = from;
    while (reached.isBefore(to)) {
      try (Groups groups = follow(reached, Events.GLANCE)) {
        while (!groups.hasEnded() && groups.place().isBefore(to)) {
          Group group = groups.read();
          if (group != null && !visitor.test(group)) {
            return;
          }
        }
        deadline =
            reached.isBefore(groups.place()) ? System.nanoTime() + patience.toNanos() : deadline;
        reached = groups.place();
      }
      // The server sends a group only once it is on disk.
      if (reached.isBefore(to)) {
        pauseUntil(deadline, "The server does not send its binlog up to " + to + ".");
      }
    }
  }

  /** Waits a moment before another try, or gives up for now. */
  public static void pauseUntil(long deadlineNanos, String complaint) {
    if (System.nanoTime() - deadlineNanos > 0) {
      throw new LaketailException(LaketailException.Kind.SOURCE_UNAVAILABLE, complaint);
    }
    LockSupport.parkNanos(RETRY.toNanos());
  }

  public static LaketailException changed() {
    return new LaketailException(
        LaketailException.Kind.SOURCE_UNAVAILABLE,
        "The server or its binlog is no longer the one that laketail was reading.");
  }

  /**
   * Waits out the second in which a file was made, and returns that. A reset that makes a file of
   * the same name afterwards can then be told by its time.
   */
  public long outwait(long created) {
    long micros =
        call(session -> session.query("SELECT TIMESTAMPDIFF(MICROSECOND, '1970-01-01', NOW(6))"))
            .get(0)
            .number(0);
    if (micros / 1_000_000 == created) {
      long end = System.nanoTime() + (1_000_000 - micros % 1_000_000) * 1000;
      while (System.nanoTime() - end < 0) {
        LockSupport.parkNanos(end - System.nanoTime());
      }
    }
    return created;
  }

  long created(String file) {
    try (Events events = glance(Place.startOf(file))) {
      return outwait(events.created());
    }
  }

  Events glance(Place from) {
    return open(from, Events.GLANCE);
  }

  private Events open(Place from, long serverId) {
    return new Events(verified(sessions.open()), from, serverId, patience, damage);
  }

  private Session verified(Session session) {
    if (!session.server().identity().equals(server)) {
      session.close();
      throw changed();
    }
    return session;
  }
}
