package dev.laketail.postgres.value;

import static dev.laketail.core.Dates.MICROS_PER_DAY;
import static dev.laketail.postgres.value.DateCodec.POSTGRES_EPOCH_DAY;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;

/**
 * A timestamp: microseconds since 2000 in binary, and {@code 2027-01-02 08:15:00[.25][+00][ BC]} as
 * text. The zone is always +00, because our sessions are in UTC.
 */
final class TimestampCodec extends Codec {
  private static final long POSTGRES_EPOCH_MICROS = POSTGRES_EPOCH_DAY * MICROS_PER_DAY;

  private final String zone;

  TimestampCodec(ValueType type) {
    super(type);
    zone = type.equals(ValueType.TIMESTAMPTZ) ? "+00" : "";
  }

  @Override
  public void readBinary(byte[] bytes, int offset, int length, RowBuilder out) {
    long micros = int64(bytes, offset);
    if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
      DateCodec.addInfinity(micros < 0, MICROS_PER_DAY, out);
    } else {
      add(micros, out);
    }
  }

  @Override
  public void readText(byte[] bytes, int offset, int length, RowBuilder out) {
    if (!isDigit(bytes[offset])) {
      DateCodec.addInfinity(bytes[offset] == '-', MICROS_PER_DAY, out);
      return;
    }
    int end = offset + length;
    int yearEnd = DateCodec.yearEnd(bytes, offset);
    long days = DateCodec.epochDay(bytes, offset, yearEnd, end) - POSTGRES_EPOCH_DAY;
    add(days * MICROS_PER_DAY + microsOfDay(bytes, yearEnd + "-01-02 ".length(), end), out);
  }

  @Override
  String format(byte[] row, int at) {
    return print(Cells.longValue(row, at) - POSTGRES_EPOCH_MICROS);
  }

  /** PostgreSQL's last thirty years are beyond a long that counts from 1970. */
  private void add(long microsSince2000, RowBuilder out) {
    if (microsSince2000 <= Long.MAX_VALUE - POSTGRES_EPOCH_MICROS) {
      out.addLong(microsSince2000 + POSTGRES_EPOCH_MICROS);
    } else {
      out.startRaw().addNull().addString(print(microsSince2000));
    }
  }

  private static long microsOfDay(byte[] bytes, int start, int end) {
    long minutes = digits(bytes, start, start + 2) * 60 + digits(bytes, start + 3, start + 5);
    long micros = (minutes * 60 + digits(bytes, start + 6, start + 8)) * 1_000_000;
    int point = start + 8;
    if (point < end && bytes[point] == '.') {
      long unit = 100_000;
      for (int at = point + 1; at < end && isDigit(bytes[at]); at++, unit /= 10) {
        micros += (bytes[at] - '0') * unit;
      }
    }
    return micros;
  }

  private String print(long microsSince2000) {
    LocalTime time = LocalTime.ofNanoOfDay(Math.floorMod(microsSince2000, MICROS_PER_DAY) * 1000);
    return DateCodec.print(
        Math.floorDiv(microsSince2000, MICROS_PER_DAY) + POSTGRES_EPOCH_DAY,
        " " + DateTimeFormatter.ISO_LOCAL_TIME.format(time) + zone);
  }
}
