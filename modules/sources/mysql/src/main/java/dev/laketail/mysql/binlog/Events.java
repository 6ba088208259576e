package dev.laketail.mysql.binlog;

import static dev.laketail.mysql.value.Bytes.littleEndian;

import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogCommand;
import dev.laketail.core.LaketailException;
import dev.laketail.mysql.client.Failures;
import dev.laketail.mysql.client.Packets;
import dev.laketail.mysql.client.Session;
import java.time.Duration;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** The binlog's events from a place on, over a connection of their own. None is ever skipped. */
final class Events implements AutoCloseable {
  /** With this id the server ends the dump where the log ends, and ends nobody else's. */
  static final long GLANCE = 0;

  private static final int CANNOT_SEND_LOG = 1236;
  private static final int SAME_SERVER_ID = 4052;
  private static final int CHECKSUM_BYTES = 4;
  private static final long MAX_START_OFFSET = 0xffff_ffffL;

  private final Session session;
  private final Packets packets;
  private final Damage damage;
  private final CRC32 checksum = new CRC32();
  private boolean checksummed;
  private String file;
  private long offset;
  private long created;
  private @Nullable Payload payload;

  /** Takes over a session, and reads on until it stands at the place. */
  Events(Session session, Place from, long serverId, Duration patience, Damage damage) {
    this.damage = damage;
    this.session = session;
    this.packets = session.packets();
    this.file = from.file();
    // The request has four bytes for the offset, so a later one is reached from the file's start.
    this.offset = from.offset() > MAX_START_OFFSET ? Place.FIRST_OFFSET : from.offset();
    try {
      long heartbeatNanos = Math.min(patience.toNanos() / 4, Duration.ofSeconds(1).toNanos());
      // The first event has the checksum that we ask for here, and all others their file's.
      session.execute(
          "SET @master_binlog_checksum = 'NONE', @source_binlog_checksum = 'NONE', @mariadb_slave_capability = 4, @master_heartbeat_period = %1$s, @source_heartbeat_period = %1$s"
              .formatted(heartbeatNanos));
      packets.timeout(patience);
      session.send(new DumpBinaryLogCommand(serverId, file, offset, false));
      while (created == 0 || place().isBefore(from)) {
        if (read() == null) {
          throw new LaketailException(
              LaketailException.Kind.SOURCE_UNAVAILABLE,
              "The binlog does not reach " + from + " yet.");
        }
      }
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  /** The place after the last event. */
  Place place() {
    return new Place(file, offset);
  }

  /** When the present file was made, which tells it from others of its name; zero between two. */
  long created() {
    return created;
  }

  boolean await(int millis) {
    return (payload != null && payload.hasNext()) || packets.await(millis);
  }

  /** Returns null where a glance ends. */
  @Nullable Event next() {
    while (payload == null || !payload.hasNext()) {
      closePayload();
      Event event = read();
      if (event == null || event.type() != Event.TRANSACTION_PAYLOAD) {
        return event;
      }
      payload = new Payload(event);
    }
    Event inner = payload.next();
    if (!payload.hasNext()) {
      // A large transaction is now read a second time, which needs the room.
      closePayload();
      packets.release();
    }
    return inner;
  }

  @Override
  public void close() {
    closePayload();
    session.close();
  }

  private void closePayload() {
    if (payload != null) {
      payload.close();
      payload = null;
    }
  }

  private @Nullable Event read() {
    receive();
    if (packets.isEnd()) {
      return null;
    }
    byte[] bytes = packets.buffer();
    int start = packets.start() + 1;
    int end = packets.end();
    int type = bytes[start + 4] & 0xff;
    if (type == Event.FORMAT_DESCRIPTION) {
      // Its own checksum is of no use: the server edits this event as it sends it.
      checksummed = bytes[end - CHECKSUM_BYTES - 1] == 1;
    } else if (checksummed) {
      end -= CHECKSUM_BYTES;
      verify(bytes, start, end);
    }
    Event event = Event.of(bytes, start, bytes, start + Event.HEADER_BYTES, end);
    moveOver(event, littleEndian(bytes, start + 13, 4), packets.end() - start);
    return event;
  }

  private void receive() {
    try {
      packets.next();
    } catch (LaketailException e) {
      // The next attach finds out whether the file is gone.
      if (Failures.code(e) == CANNOT_SEND_LOG || Failures.code(e) == SAME_SERVER_ID) {
        if (!e.getMessage().contains("server_id")) {
          damage.noteAt(place());
        }
        throw new LaketailException(LaketailException.Kind.SOURCE_UNAVAILABLE, e.getMessage(), e);
      }
      throw e;
    }
  }

  private void verify(byte[] bytes, int start, int end) {
    checksum.reset();
    checksum.update(bytes, start, end - start);
    if (checksum.getValue() != littleEndian(bytes, end, CHECKSUM_BYTES)) {
      damage.noteAt(place());
      throw new LaketailException(
          LaketailException.Kind.SOURCE_UNAVAILABLE,
          "The binlog event after " + place() + " arrived corrupt: its checksum is wrong.");
    }
  }

  /** An event states the lower 32 bits of its end, or in newer MariaDB often none. */
  private void moveOver(Event event, long statedEnd, int length) {
    if (event.type() == Event.ROTATE) {
      Bytes body = event.body();
      offset = body.number(8);
      file = body.name(event.end() - body.at());
      created = 0;
    } else if (event.type() == Event.FORMAT_DESCRIPTION) {
      created = Math.max(1, event.seconds());
      offset = Math.max(offset, statedEnd);
    } else if (event.type() == Event.START_ENCRYPTION) {
      offset = Math.max(offset, statedEnd);
    } else if (!event.isArtificial()) {
      offset += statedEnd == 0 ? length : (statedEnd - offset) & MAX_START_OFFSET;
    }
  }
}
