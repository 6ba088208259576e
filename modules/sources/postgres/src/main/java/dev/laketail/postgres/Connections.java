package dev.laketail.postgres;

import dev.laketail.core.LaketailException;
import dev.laketail.postgres.value.TypeCatalog;
import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Function;
import java.util.stream.Collectors;
import jdk.net.ExtendedSocketOptions;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.postgresql.PGProperty;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens connections with the session settings that laketail needs, and reuses idle ones. */
final class Connections {
  private static final Logger LOG = LoggerFactory.getLogger(Connections.class);

  /** A server that lacks one of these settings is not given it. */
  private static final Map<String, String> SESSION =
      Map.ofEntries(
          Map.entry("standard_conforming_strings", "on"),
          // Reading a table that a policy would filter becomes an error.
          Map.entry("row_security", "off"),
          // Longer than the default deadlock_timeout, after which autovacuum gives way.
          Map.entry("lock_timeout", "3s"),
          Map.entry("statement_timeout", "0"),
          Map.entry("transaction_timeout", "0"),
          Map.entry("idle_session_timeout", "0"),
          Map.entry("idle_in_transaction_session_timeout", "0"),
          Map.entry("default_transaction_isolation", "read committed"),
          // An absent synchronous standby must not hold up a change to a publication.
          Map.entry("synchronous_commit", "local"),
          Map.entry("max_parallel_workers_per_gather", "0"),
          Map.entry("jit", "off"));

  interface Work<T> {
    T run(Connection connection) throws SQLException;
  }

  private final ConnectionSettings settings;
  private final Set<Connection> open = ConcurrentHashMap.newKeySet();
  private final Deque<Connection> idle = new ConcurrentLinkedDeque<>();
  private volatile boolean closed;

  Connections(ConnectionSettings settings) {
    this.settings = settings;
  }

  ConnectionSettings settings() {
    return settings;
  }

  /** Lends a connection that the work must leave outside any transaction, unless it fails. */
  <T> T call(Work<T> work) {
    return call(work, this::failure);
  }

  <T> T call(Work<T> work, Function<SQLException, LaketailException> failure) {
    Connection connection = idle.pollFirst();
    if (connection == null) {
      connection = connect(settings.driverProperties());
    }
    boolean reusable = false;
    try {
      T result = work.run(connection);
      reusable = true;
      return result;
    } catch (SQLException e) {
      dropIdle();
      throw failure.apply(e);
    } finally {
      if (reusable) {
        idle.addFirst(connection);
      } else {
        discard(connection);
      }
    }
  }

  /** Opens a connection for replication commands, which the caller must {@link #discard}. */
  Connection openReplication() {
    Properties properties = settings.driverProperties();
    PGProperty.REPLICATION.set(properties, "database");
    PGProperty.PREFER_QUERY_MODE.set(properties, "simple");
    properties.putIfAbsent(PGProperty.SOCKET_FACTORY.getName(), BurstSocketFactory.class.getName());
    return connect(properties);
  }

  <T> T callReplication(Work<T> work) {
    Connection connection = openReplication();
    try {
      return work.run(connection);
    } catch (SQLException e) {
      throw failure(e);
    } finally {
      discard(connection);
    }
  }

  /** Returns the server's processes that serve this laketail. */
  Set<Integer> processIds() {
    Set<Integer> ids = new HashSet<>();
    for (Connection connection : open) {
      ids.add(((PGConnection) connection).getBackendPID());
    }
    return ids;
  }

  LaketailException failure(SQLException e) {
    return Failures.of(e, settings);
  }

  /** Whatever broke one connection has probably broken the idle ones too. */
  void dropIdle() {
    for (Connection stale = idle.pollFirst(); stale != null; stale = idle.pollFirst()) {
      discard(stale);
    }
  }

  void discard(Connection connection) {
    open.remove(connection);
    try {
      connection.close();
    } catch (SQLException e) {
      LOG.debug("A connection did not close cleanly", e);
    }
  }

  void close() {
    closed = true;
    dropIdle();
    for (Connection busy : open) {
      try {
        busy.abort(Runnable::run);
      } catch (SQLException e) {
        LOG.debug("A connection did not close cleanly", e);
      }
    }
  }

  private Connection connect(Properties properties) {
    Connection connection = null;
    try {
      requireOpen();
      connection = Objects.requireNonNull(new Driver().connect(settings.jdbcUrl(), properties));
      open.add(connection);
      requireOpen();
      probeWhenSilent(Wire.driverStream(connection).getSocket());
      configure(connection);
      return connection;
    } catch (SQLException e) {
      if (connection != null) {
        discard(connection);
      }
      throw Failures.connecting(e, settings);
    }
  }

  private void requireOpen() throws SQLException {
    if (closed) {
      throw new SQLException("laketail is stopping", "08003");
    }
  }

  /** The system's own keepalive would take two hours to notice that the server is gone. */
  private static void probeWhenSilent(Socket socket) throws SQLException {
    try {
      socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 30);
      socket.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 10);
      socket.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, 3);
    } catch (UnsupportedOperationException e) {
      LOG.debug("This system's TCP keepalive cannot be tuned", e);
    } catch (IOException e) {
      throw Wire.broken(e);
    }
  }

  private static void configure(Connection connection) throws SQLException {
    Map<String, String> session = new HashMap<>(SESSION);
    session.putAll(TypeCatalog.SESSION_SETTINGS);
    String values =
        session.entrySet().stream()
            .map(s -> "(" + Sql.literal(s.getKey()) + "," + Sql.literal(s.getValue()) + ")")
            .collect(Collectors.joining(","));
    Sql.execute(
        connection,
        "select pg_catalog.set_config(name, value, false) from (values "
            + values
            + ") s(name, value) where pg_catalog.current_setting(name, true) is not null");
  }
}
