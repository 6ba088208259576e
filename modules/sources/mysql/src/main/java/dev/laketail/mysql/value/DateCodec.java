package dev.laketail.mysql.value;

import dev.laketail.core.Cells;
import dev.laketail.core.Dates;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * DATE, DATETIME and TIMESTAMP. A date that no calendar has becomes NULL and keeps its text. A
 * result leaves out the fields at its end that are zero:
 *
 * <pre>
 * length, year: 2 bytes, month, day, hour, minute, second, microsecond: 4 bytes
 * </pre>
 */
final class DateCodec implements Codec {
  /** The size of MariaDB's old DATETIME, by the digits of its fraction. */
  private static final int[] OLD_DATETIME_BYTES = {8, 6, 6, 7, 7, 7, 8};

  private final ValueType type;
  private final boolean hasTime;
  private final int digits;
  private final int fractionBytes;

  DateCodec(Declaration declared) {
    hasTime = !declared.is("date");
    type =
        !hasTime
            ? ValueType.DATE
            : declared.is("datetime") ? ValueType.TIMESTAMP : ValueType.TIMESTAMPTZ;
    digits = declared.size();
    fractionBytes = Temporals.fractionBytes(digits);
  }

  static int oldDateTimeBytes(int digits) {
    return OLD_DATETIME_BYTES[digits];
  }

  @Override
  public ValueType type() {
    return type;
  }

  @Override
  public int readResult(byte[] bytes, int at, RowBuilder into) {
    int length = bytes[at];
    long packed = 0;
    if (length >= 4) {
      packed =
          Temporals.packDate(Bytes.littleEndian(bytes, at + 1, 2), bytes[at + 3], bytes[at + 4]);
    }
    if (length >= 7) {
      long micros = length == 7 ? 0 : Bytes.littleEndian(bytes, at + 8, 4);
      packed |= Temporals.packTime(bytes[at + 5], bytes[at + 6], bytes[at + 7], micros);
    }
    add(packed, into);
    return at + 1 + length;
  }

  @Override
  public @Nullable LoggedReader logged(LoggedType logged) {
    if (!hasTime) {
      return logged.code() == LoggedType.DATE || logged.code() == LoggedType.NEWDATE
          ? this::readDate
          : null;
    }
    if (type.equals(ValueType.TIMESTAMP)) {
      if (logged.is(LoggedType.OLD_DATETIME, digits)) {
        return this::readOldDateTime;
      }
      return logged.is(LoggedType.DATETIME, digits) ? this::readDateTime : null;
    }
    if (logged.is(LoggedType.OLD_TIMESTAMP, digits)) {
      return this::readOldTimestamp;
    }
    return logged.is(LoggedType.TIMESTAMP, digits) ? this::readTimestamp : null;
  }

  @Override
  public String literal(byte[] row, int cell) {
    if (Cells.isRaw(row, cell)) {
      return "'" + Cells.stringValue(row, Cells.rawText(row, cell)) + "'";
    }
    long micros = Cells.longValue(row, cell) * (hasTime ? 1 : Dates.MICROS_PER_DAY);
    LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(micros, Dates.MICROS_PER_DAY));
    long packed =
        Temporals.packDate(date.getYear(), date.getMonthValue(), date.getDayOfMonth())
            | Temporals.packMicros(Math.floorMod(micros, Dates.MICROS_PER_DAY));
    return "'" + print(packed) + "'";
  }

  private int readDate(byte[] bytes, int at, RowBuilder into) {
    long stored = Bytes.littleEndian(bytes, at, 3);
    add(Temporals.packDate(stored >> 9, stored >> 5 & 15, stored & 31), into);
    return at + 3;
  }

  private int readDateTime(byte[] bytes, int at, RowBuilder into) {
    int length = 5 + fractionBytes;
    long stored = Bytes.bigEndian(bytes, at, length) ^ (1L << (8 * length - 1));
    add(Temporals.packStored(stored, fractionBytes), into);
    return at + length;
  }

  private int readTimestamp(byte[] bytes, int at, RowBuilder into) {
    long fraction = Bytes.bigEndian(bytes, at + 4, fractionBytes);
    addInstant(
        Bytes.bigEndian(bytes, at, 4), fraction * Temporals.microsPerUnit(2 * fractionBytes), into);
    return at + 4 + fractionBytes;
  }

  /**
   * Without a fraction this is the decimal number YYYYMMDDhhmmss, and with one a count of units.
   */
  private int readOldDateTime(byte[] bytes, int at, RowBuilder into) {
    int length = OLD_DATETIME_BYTES[digits];
    if (digits == 0) {
      long stored = Bytes.littleEndian(bytes, at, length);
      long date = stored / 1_000_000;
      long time = Temporals.packDigits(stored % 1_000_000);
      add(Temporals.packDate(date / 10_000, date / 100 % 100, date % 100) | time, into);
    } else {
      long micros = Bytes.bigEndian(bytes, at, length) * Temporals.microsPerUnit(digits);
      long days = micros / Dates.MICROS_PER_DAY;
      long time = Temporals.packMicros(micros % Dates.MICROS_PER_DAY);
      add(Temporals.packDate(days / 32 / 13, days / 32 % 13, days % 32) | time, into);
    }
    return at + length;
  }

  private int readOldTimestamp(byte[] bytes, int at, RowBuilder into) {
    long seconds = digits == 0 ? Bytes.littleEndian(bytes, at, 4) : Bytes.bigEndian(bytes, at, 4);
    long fraction = Bytes.bigEndian(bytes, at + 4, fractionBytes);
    addInstant(seconds, fraction * Temporals.microsPerUnit(digits), into);
    return at + 4 + fractionBytes;
  }

  /** The first instant of 1970 stands for the zero date. */
  private void addInstant(long seconds, long micros, RowBuilder into) {
    if (seconds == 0 && micros == 0) {
      add(0, into);
    } else {
      into.addLong(seconds * Temporals.MICROS_PER_SECOND + micros);
    }
  }

  private void add(long packed, RowBuilder into) {
    if (Temporals.isInCalendar(packed)) {
      long day = Temporals.epochDay(packed);
      into.addLong(hasTime ? day * Dates.MICROS_PER_DAY + Temporals.microsOfDay(packed) : day);
    } else {
      print(packed).addTo(into.startRaw().addNull());
    }
  }

  private TextBuffer print(long packed) {
    TextBuffer text = TextBuffer.scratch();
    return hasTime
        ? Temporals.printDateTime(packed, digits, text)
        : Temporals.printDate(packed, text);
  }
}
