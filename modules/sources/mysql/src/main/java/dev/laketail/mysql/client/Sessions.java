package dev.laketail.mysql.client;

import dev.laketail.core.LaketailException;
import java.time.Duration;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Function;
import java.util.function.Predicate;

/** Opens sessions and reuses idle ones. Safe for any thread. */
public final class Sessions {
  private final ConnectionSettings settings;
  private final Duration patience;
  private final Set<Session> open = ConcurrentHashMap.newKeySet();
  private final Deque<Session> idle = new ConcurrentLinkedDeque<>();
  private volatile boolean closed;
  private volatile boolean mayReplicate;

  public Sessions(ConnectionSettings settings) {
    this(settings, Session.TIMEOUT);
  }

  /** A lent session bears this much silence, unless its work says that it takes long. */
  public Sessions(ConnectionSettings settings, Duration patience) {
    this.settings = settings;
    this.patience = patience;
  }

  public ConnectionSettings settings() {
    return settings;
  }

  /** Lends a session that the work must leave outside any transaction, unless it fails. */
  public <T> T call(Function<Session, T> work) {
    Session session = idle.pollFirst();
    if (session == null) {
      session = open();
    }
    boolean reusable = false;
    try {
      session.packets().timeout(patience);
      T result = work.apply(session);
      reusable = session.isReusable();
      return result;
    } catch (LaketailException e) {
      if (e.kind() == LaketailException.Kind.SOURCE_UNAVAILABLE) {
        dropIdle(); // Whatever broke one connection has probably broken the idle ones too.
      }
      throw e;
    } finally {
      if (reusable) {
        idle.addFirst(session);
      } else {
        session.close();
      }
    }
  }

  /** Opens a session that the caller must close. */
  public Session open() {
    Session session = new Session(settings, open::remove);
    open.add(session);
    try {
      if (closed) {
        throw new LaketailException(
            LaketailException.Kind.SOURCE_UNAVAILABLE, "laketail is stopping.");
      }
      session.connect();
      return session;
    } catch (RuntimeException e) {
      session.abort();
      throw e;
    }
  }

  /** Ends every call in progress, and makes later ones fail. */
  public void close() {
    closed = true;
    dropIdle();
    open.forEach(Session::abort);
  }

  /** Runs a costly probe of the account's right to read the binlog, until it has passed once. */
  boolean mayReplicate(Predicate<Session> probe) {
    if (!mayReplicate) {
      try (Session session = open()) {
        mayReplicate = probe.test(session);
      }
    }
    return mayReplicate;
  }

  private void dropIdle() {
    for (Session stale = idle.pollFirst(); stale != null; stale = idle.pollFirst()) {
      stale.close();
    }
  }
}
