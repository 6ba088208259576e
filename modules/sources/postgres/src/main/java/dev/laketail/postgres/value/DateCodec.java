package dev.laketail.postgres.value;

import dev.laketail.core.Cells;
import dev.laketail.core.Dates;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import java.time.LocalDate;
import java.util.Locale;

/** A date: days since 2000 in binary, and {@code 2027-01-02} or {@code 0300-06-01 BC} as text. */
final class DateCodec extends Codec {
  static final long POSTGRES_EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();

  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  DateCodec() {
    super(ValueType.DATE);
  }

  @Override
  public void readBinary(byte[] bytes, int offset, int length, RowBuilder out) {
    int days = int32(bytes, offset);
    if (days == Integer.MAX_VALUE || days == Integer.MIN_VALUE) {
      addInfinity(days < 0, 1, out);
    } else {
      out.addLong(days + POSTGRES_EPOCH_DAY);
    }
  }

  @Override
  public void readText(byte[] bytes, int offset, int length, RowBuilder out) {
    if (isDigit(bytes[offset])) {
      out.addLong(epochDay(bytes, offset, yearEnd(bytes, offset), offset + length));
    } else {
      addInfinity(bytes[offset] == '-', 1, out);
    }
  }

  @Override
  String format(byte[] row, int at) {
    return print(Cells.longValue(row, at), "");
  }

  static void addInfinity(boolean negative, long unitsPerDay, RowBuilder out) {
    out.startRaw()
        .addLong((negative ? FIRST_DAY : LAST_DAY) * unitsPerDay)
        .addString(negative ? "-infinity" : "infinity");
  }

  static int yearEnd(byte[] bytes, int start) {
    int at = start + 4;
    while (bytes[at] != '-') {
      at++;
    }
    return at;
  }

  /** Reads the date that begins a value, and the era that ends it, without making a LocalDate. */
  static long epochDay(byte[] bytes, int start, int yearEnd, int end) {
    long year = digits(bytes, start, yearEnd);
    long month = digits(bytes, yearEnd + 1, yearEnd + 3);
    long day = digits(bytes, yearEnd + 4, yearEnd + 6);
    return Dates.epochDay(bytes[end - 1] == 'C' ? 1 - year : year, month, day);
  }

  /** Prints as the server does, with the time between the date and its era. */
  static String print(long epochDay, String time) {
    LocalDate date = LocalDate.ofEpochDay(epochDay);
    int year = date.getYear();
    return String.format(
        Locale.ROOT,
        "%04d-%02d-%02d%s%s",
        year > 0 ? year : 1 - year,
        date.getMonthValue(),
        date.getDayOfMonth(),
        time,
        year > 0 ? "" : " BC");
  }
}
