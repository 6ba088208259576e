package dev.laketail.mysql.binlog;

import static dev.laketail.mysql.value.Bytes.littleEndian;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.zip.InflaterInputStream;

/**
 * One event. Its body lies in a buffer that the next event may overwrite.
 *
 * @param seconds when its statement began, by a clock that a session can set
 */
record Event(int type, long seconds, long serverId, int flags, byte[] bytes, int start, int end) {
  static final int HEADER_BYTES = 19;

  static final int QUERY = 2;
  static final int ROTATE = 4;
  static final int FORMAT_DESCRIPTION = 15;
  static final int XID = 16;
  static final int EXECUTE_LOAD_QUERY = 18;
  static final int TABLE_MAP = 19;
  static final int INCIDENT = 26;
  static final int HEARTBEAT = 27;
  static final int GTID = 33;
  static final int ANONYMOUS_GTID = 34;
  static final int XA_PREPARE = 38;
  static final int TRANSACTION_PAYLOAD = 40;
  static final int HEARTBEAT_V2 = 41;
  static final int TAGGED_GTID = 42;
  static final int MARIADB_GTID = 162;
  static final int START_ENCRYPTION = 164;
  static final int COMPRESSED_QUERY = 165;

  private static final int USES_TEMPORARY_TABLE = 0x04;
  private static final int ARTIFICIAL = 0x20;
  private static final int IGNORABLE = 0x80;

  static Event of(byte[] header, int at, byte[] body, int start, int end) {
    return new Event(
        header[at + 4] & 0xff,
        littleEndian(header, at, 4),
        littleEndian(header, at + 5, 4),
        (int) littleEndian(header, at + 17, 2),
        body,
        start,
        end);
  }

  static int lengthOf(byte[] header, int at) {
    return (int) littleEndian(header, at + 9, 4);
  }

  Bytes body() {
    return new Bytes(bytes, start);
  }

  boolean usesTemporaryTable() {
    return (flags & USES_TEMPORARY_TABLE) != 0;
  }

  /** Whether the server made it up for this connection, so that it takes no room in a file. */
  boolean isArtificial() {
    return (flags & ARTIFICIAL) != 0 || type == HEARTBEAT || type == HEARTBEAT_V2;
  }

  /** Whether it changes no table: it is about the log itself, or prepares a logged statement. */
  boolean isHarmless() {
    return switch (type) {
      case 3,
          ROTATE,
          5,
          9,
          11,
          13,
          14,
          FORMAT_DESCRIPTION,
          17,
          HEARTBEAT,
          28,
          29,
          35,
          36,
          37,
          HEARTBEAT_V2,
          160,
          161,
          163,
          START_ENCRYPTION ->
          true;
      default -> (flags & IGNORABLE) != 0;
    };
  }

  /** Undoes MariaDB's compression of the rest of the body, from an offset on. */
  byte[] inflate(int at) {
    int lengthBytes = bytes[at] & 7;
    int from = at + 1 + lengthBytes;
    byte[] plain = new byte[new BigInteger(1, bytes, at + 1, lengthBytes).intValueExact()];
    try (DataInputStream in =
        new DataInputStream(
            new InflaterInputStream(new ByteArrayInputStream(bytes, from, end - from)))) {
      in.readFully(plain);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return plain;
  }
}
