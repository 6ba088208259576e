package dev.laketail.postgres;

import static java.util.stream.Collectors.joining;

import dev.laketail.core.LaketailException;
import dev.laketail.core.source.LogListener;
import dev.laketail.core.source.LogStream;
import dev.laketail.core.source.Position;
import java.io.EOFException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a slot over the replication protocol. */
final class ReplicationStream implements LogStream {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicationStream.class);
  private static final int POLL_MILLIS = 50;
  private static final int POLL_BYTES = 256 << 10;
  private static final Duration GOODBYE = Duration.ofSeconds(1);

  private final Connections connections;
  private final Connection connection;
  private final Duration patience;
  private final Consumer<String> giveUpSlot;
  private final int serverPid;
  private final Wire wire;
  private final @Nullable BurstSocketFactory bursts;
  private final PgOutputDecoder decoder;
  private final Feedback feedback;
  private final ReentrantLock reading = new ReentrantLock();
  private long silentMillis;

  /** Set while a poll is under way, so a failure inside a message leaves it set for good. */
  private volatile boolean broken;

  /**
   * Takes over a replication connection.
   *
   * @param giveUpSlot is told why, if the slot's log can never be decoded
   */
  ReplicationStream(
      Connections connections,
      Connection connection,
      LoggedRelations relations,
      Place from,
      Duration patience,
      Consumer<String> giveUpSlot)
      throws SQLException, IOException {
    this.connections = connections;
    this.connection = connection;
    this.patience = patience;
    this.giveUpSlot = giveUpSlot;
    PGConnection driver = connection.unwrap(PGConnection.class);
    serverPid = driver.getBackendPID();
    wire = new Wire(connection);
    // A user's own socket factory, such as a cloud's connector, is read without bursts.
    bursts =
        Wire.driverStream(connection).getSocketFactory() instanceof BurstSocketFactory ours
            ? ours
            : null;
    boolean uncheckedText = "SQL_ASCII".equals(driver.getParameterStatus("server_encoding"));
    decoder = new PgOutputDecoder(relations, from, uncheckedText);
    feedback = new Feedback(wire, () -> decoder.reached().lsn());
    if (uncheckedText) {
      // The server's own check would end the stream, for all tables, at the first bad byte.
      wire.sendQuery("set client_encoding = 'SQL_ASCII'");
      wire.skipTo(Wire.READY);
    }
  }

  void start(String slot, List<String> publications) throws IOException, SQLException {
    wire.sendQuery(
        "START_REPLICATION SLOT %s LOGICAL %s (proto_version '1', publication_names %s)"
            .formatted(
                slot,
                Place.format(decoder.reached().lsn()),
                Sql.literal(publications.stream().map(Sql::quote).collect(joining(",")))));
    wire.skipTo(Wire.COPY_BOTH);
    feedback.start();
    if (bursts != null) {
      bursts.startBursts();
    }
  }

  @Override
  public void poll(LogListener listener) {
    reading.lock();
    try {
      if (broken) {
        throw new EOFException("the stream has ended");
      }
      broken = true;
      if (wire.awaitMessage(POLL_MILLIS)) {
        silentMillis = 0;
        long limit = wire.consumed() + POLL_BYTES;
        do {
          receive(listener);
        } while (hasBuffered() && wire.consumed() < limit);
        decoder.endPoll(listener);
      } else {
        noteSilence();
      }
      broken = false;
    } catch (IOException e) {
      throw failure(Wire.broken(e));
    } catch (SQLException e) {
      throw failure(e);
    } finally {
      reading.unlock();
    }
  }

  @Override
  public void acknowledge(Position position) {
    Place place = Place.of(position);
    if (place.epoch() == decoder.reached().epoch()) {
      feedback.acknowledge(place.lsn());
    }
  }

  @Override
  public void close() {
    feedback.stop();
    try {
      feedback.send();
      wire.send('X', new byte[0]);
      if (reading.tryLock()) {
        broken = true;
        reading.unlock();
        wire.awaitHangUp(GOODBYE); // The server frees the slot before it hangs up.
      }
    } catch (IOException e) {
      LOG.debug("The replication connection did not close cleanly", e);
    } finally {
      connections.discard(connection);
    }
  }

  private boolean hasBuffered() throws IOException {
    return wire.hasBuffered() || (bursts != null && bursts.hasBuffered());
  }

  private void receive(LogListener listener) throws IOException, SQLException {
    char type = wire.next();
    if (type == Wire.COPY_DONE || type == Wire.COMMAND_COMPLETE) {
      throw new EOFException("the server ended replication");
    }
    if (type != Wire.COPY_DATA) {
      return;
    }
    if (wire.readTag() == 'w') {
      wire.skip(3 * Long.BYTES); // Two LSNs and the time of sending.
      decoder.decode(wire, listener);
    } else {
      decoder.advance(wire.readLong(), listener); // A keepalive.
    }
  }

  /** Each status update asks for an answer, which only a server busy decoding may fail to give. */
  private void noteSilence() throws IOException {
    silentMillis += POLL_MILLIS;
    if (silentMillis < patience.toMillis()) {
      return;
    }
    silentMillis = 0;
    String busy =
        """
        select pid from pg_stat_activity
        where pid = ? and coalesce(wait_event_type, '') not in ('Client', 'Activity')
        """;
    if (connections.call(other -> Sql.strings(other, busy, serverPid)).isEmpty()
        && !wire.awaitMessage(POLL_MILLIS * 20)) {
      throw new IOException("nothing has arrived for " + patience.toSeconds() + " seconds");
    }
  }

  private LaketailException failure(SQLException e) {
    connections.dropIdle();
    if (!Failures.state(e).equals(Failures.NO_SUCH_OBJECT)) {
      return connections.failure(e);
    }
    // Before 18, log written while a publication was missing stops every reader of the slot.
    String reason =
        "Part of the log cannot be decoded, because at the time " + Failures.said(e) + ".";
    giveUpSlot.accept(reason);
    return new LaketailException(LaketailException.Kind.SOURCE_UNAVAILABLE, reason, e);
  }
}
