package dev.laketail.mysql.value;

import dev.laketail.core.Dates;
import java.time.Month;
import java.time.Year;

/**
 * The server's packed form of dates and times, which also holds those that no calendar has. It is
 * one long, negated for a negative TIME:
 *
 * <pre>
 * year * 13 + month: 17 bits, day: 5, hour: 5, minute: 6, second: 6, microsecond: 24
 * </pre>
 *
 * <p>The hours of a TIME run on into the bits of the day.
 */
final class Temporals {
  static final int MAX_DIGITS = 6;
  static final long MICROS_PER_SECOND = 1_000_000;

  private static final int[] MICROS_PER_UNIT = {1_000_000, 100_000, 10_000, 1000, 100, 10, 1};

  private Temporals() {}

  static long packDate(long year, long month, long day) {
    return ((year * 13 + month) << 5 | day) << 41;
  }

  static long packTime(long hour, long minute, long second, long micros) {
    return (hour << 12 | minute << 6 | second) << 24 | micros;
  }

  /** Packs a time that is given as the decimal number hhmmss. */
  static long packDigits(long time) {
    return packTime(time / 10_000, time / 100 % 100, time % 100, 0);
  }

  static long packMicros(long micros) {
    long seconds = micros / MICROS_PER_SECOND;
    return packTime(seconds / 3600, seconds / 60 % 60, seconds % 60, micros % MICROS_PER_SECOND);
  }

  /** Packs a stored value whose last bytes are its fraction, at two digits a byte. */
  static long packStored(long stored, int fractionBytes) {
    int bits = 8 * fractionBytes;
    return stored >> bits << 24 | (stored & ((1L << bits) - 1)) * microsPerUnit(2 * fractionBytes);
  }

  static int fractionBytes(int digits) {
    return (digits + 1) / 2;
  }

  /** Returns the microseconds that the last of so many digits of a second stands for. */
  static long microsPerUnit(int digits) {
    return MICROS_PER_UNIT[digits];
  }

  static boolean isInCalendar(long packed) {
    int month = month(packed);
    int day = day(packed);
    return month > 0
        && day > 0
        && (day <= 28 || day <= Month.of(month).length(Year.isLeap(year(packed))));
  }

  static long epochDay(long packed) {
    return Dates.epochDay(year(packed), month(packed), day(packed));
  }

  static long microsOfDay(long packed) {
    long seconds = (packed >> 36 & 31) * 3600 + (packed >> 30 & 63) * 60 + (packed >> 24 & 63);
    return seconds * MICROS_PER_SECOND + (packed & 0xffffff);
  }

  static TextBuffer printDate(long packed, TextBuffer text) {
    text.appendDigits(year(packed), 4).append('-').appendDigits(month(packed), 2).append('-');
    return text.appendDigits(day(packed), 2);
  }

  static TextBuffer printDateTime(long packed, int digits, TextBuffer text) {
    return printTime(packed & ((1L << 41) - 1), digits, printDate(packed, text).append(' '));
  }

  static TextBuffer printTime(long packed, int digits, TextBuffer text) {
    if (packed < 0) {
      return printTime(-packed, digits, text.append('-'));
    }
    text.appendDigits(packed >> 36, 2).append(':').appendDigits(packed >> 30 & 63, 2).append(':');
    text.appendDigits(packed >> 24 & 63, 2);
    return digits == 0
        ? text
        : text.append('.').appendDigits((packed & 0xffffff) / microsPerUnit(digits), digits);
  }

  private static int year(long packed) {
    return (int) (packed >> 46) / 13;
  }

  private static int month(long packed) {
    return (int) (packed >> 46) % 13;
  }

  private static int day(long packed) {
    return (int) (packed >> 41) & 31;
  }
}
