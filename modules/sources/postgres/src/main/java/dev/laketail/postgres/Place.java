package dev.laketail.postgres;

import dev.laketail.core.LaketailException;
import dev.laketail.core.source.Position;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.replication.LogSequenceNumber;

/**
 * A place in one server's log. It lies after every commit record that starts below its LSN, which
 * is why a transaction's order is that of its commit record's LSN plus one.
 *
 * <p>Order bits: [0][epoch: 9][LSN: 54].
 *
 * @param slotless whether the server keeps no log for the lake yet, as no table has followed it
 */
record Place(long lsn, String system, int timeline, int epoch, boolean slotless, String database) {
  private static final int LSN_BITS = 54;
  private static final int EPOCHS = 1 << (Long.SIZE - 1 - LSN_BITS);
  private static final Pattern TOKEN =
      Pattern.compile(
          "lsn=(\\p{XDigit}+/\\p{XDigit}+) system=(-?\\d+) timeline=(\\d+) epoch=(\\d+)( slotless)? database=(.*)",
          Pattern.DOTALL);

  Place {
    if (lsn >>> LSN_BITS != 0 || epoch >= EPOCHS) {
      throw new LaketailException(
          LaketailException.Kind.FAILURE,
          "The log position %s in epoch %d is beyond what a lake can order. Start a new lake."
              .formatted(format(lsn), epoch));
    }
  }

  static Place of(Position position) {
    Matcher token = TOKEN.matcher(position.token());
    if (!token.matches()) {
      throw new LaketailException(
          LaketailException.Kind.SETUP,
          "This lake was not written from PostgreSQL. Give this source a lake of its own.");
    }
    return new Place(
        parse(token.group(1)),
        token.group(2),
        Integer.parseInt(token.group(3)),
        Integer.parseInt(token.group(4)),
        token.group(5) != null,
        token.group(6));
  }

  static long parse(String lsn) {
    return LogSequenceNumber.valueOf(lsn).asLong();
  }

  static String format(long lsn) {
    return appendLsn(new StringBuilder(17), lsn).toString();
  }

  static StringBuilder appendLsn(StringBuilder text, long lsn) {
    return appendHex(appendHex(text, (int) (lsn >>> 32)).append('/'), (int) lsn);
  }

  private static StringBuilder appendHex(StringBuilder text, int value) {
    for (int shift = (31 - Integer.numberOfLeadingZeros(value | 1)) & ~3; shift >= 0; shift -= 4) {
      text.append("0123456789ABCDEF".charAt(value >>> shift & 15));
    }
    return text;
  }

  Place at(long otherLsn) {
    return new Place(otherLsn, system, timeline, epoch, slotless, database);
  }

  Place inEpoch(int otherEpoch) {
    return new Place(lsn, system, timeline, otherEpoch, slotless, database);
  }

  Place withSlot(boolean exists) {
    return new Place(lsn, system, timeline, epoch, !exists, database);
  }

  long order() {
    return (long) epoch << LSN_BITS | lsn;
  }

  Position position() {
    return new Position(
        order(),
        "lsn="
            + format(lsn)
            + " system="
            + system
            + " timeline="
            + timeline
            + " epoch="
            + epoch
            + (slotless ? " slotless" : "")
            + " database="
            + database);
  }
}
