package dev.laketail.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.GtidTaggedEventData;
import com.github.shyiko.mysql.binlog.event.MySqlGtid;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidTaggedEventDataDeserializer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads the event that begins a group, which names and dates it. */
final class GroupStarts {
  private static final int STANDALONE = 1;
  private static final int HAS_COMMIT_ID = 2;
  private static final int HAS_XID = 64 | 128;
  private static final int STARTS_OR_UNDOES_ALTER = 2 | 8;
  private static final long HAS_ORIGINAL_TIME = 1L << 55;

  private UUID lastServer = new UUID(0, 0);
  private String lastOrigin = lastServer.toString();

  /** Whether a group of several statements begins. MySQL says so with a BEGIN of its own. */
  static boolean beginsTransaction(Event event) {
    return event.type() == Event.MARIADB_GTID && (event.body().skip(12).small(1) & STANDALONE) == 0;
  }

  /** With binlog_alter_two_phase, MariaDB also logs an ALTER as it starts, and if it fails. */
  static boolean isTentative(Event event) {
    if (event.type() != Event.MARIADB_GTID) {
      return false;
    }
    Bytes body = event.body().skip(12);
    int flags = body.small(1);
    body.skip((flags & HAS_COMMIT_ID) == 0 ? 0 : 8);
    return (flags & HAS_XID) == 0
        && body.at() < event.end()
        && (body.small(1) & STARTS_OR_UNDOES_ALTER) != 0;
  }

  /** Returns null for any other event. */
  @Nullable Group read(Event event, Place start) {
    return switch (event.type()) {
      case Event.GTID -> new Group(start, gtidOf(event), commitMicros(event));
      case Event.ANONYMOUS_GTID -> new Group(start, null, commitMicros(event));
      case Event.TAGGED_GTID -> tagged(event, start);
      case Event.MARIADB_GTID -> {
        Bytes body = event.body();
        long number = body.number(8);
        yield new Group(
            start,
            new Gtid(body.number(4) + "-" + event.serverId(), number),
            event.seconds() * 1_000_000);
      }
      default -> null;
    };
  }

  private Gtid gtidOf(Event event) {
    Bytes body = event.body().skip(1);
    UUID server = new UUID(Long.reverseBytes(body.number(8)), Long.reverseBytes(body.number(8)));
    if (!server.equals(lastServer)) {
      lastServer = server;
      lastOrigin = server.toString();
    }
    return new Gtid(lastOrigin, body.number(8));
  }

  /** A replica also logs when the first server committed, which a failover does not change. */
  private static long commitMicros(Event event) {
    Bytes body = event.body().skip(42);
    long here = body.number(7);
    long original = (here & HAS_ORIGINAL_TIME) == 0 ? 0 : body.number(7);
    return original == 0 ? here & ~HAS_ORIGINAL_TIME : original;
  }

  private static Group tagged(Event event, Place start) {
    GtidTaggedEventData data;
    try {
      data =
          new GtidTaggedEventDataDeserializer()
              .deserialize(
                  new com.github.shyiko.mysql.binlog.io.ByteArrayInputStream(
                      Arrays.copyOfRange(event.bytes(), event.start(), event.end())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    MySqlGtid gtid = data.getMySqlGtid();
    long original = data.getOriginalCommitTimestamp();
    return new Group(
        start,
        new Gtid(gtid.getServerId() + ":" + gtid.getTag(), gtid.getTransactionId()),
        original == 0 ? data.getImmediateCommitTimestamp() : original);
  }
}
