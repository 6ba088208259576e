package dev.laketail.core;

import java.time.LocalDate;

/** The proleptic Gregorian calendar, without an object for each date. */
public final class Dates {
  public static final long MICROS_PER_DAY = 86_400_000_000L;

  private static final long MARCH_OF_YEAR_ZERO = LocalDate.of(0, 3, 1).toEpochDay();

  private Dates() {}

  /** Returns the days since 1970 of a date that exists. */
  public static long epochDay(long year, long month, long day) {
    // Years counted from March end with their leap day, and five of their months have 153 days.
    long years = month < 3 ? year - 1 : year;
    long months = month < 3 ? month + 9 : month - 3;
    long leapDays = Math.floorDiv(years, 4) - Math.floorDiv(years, 100) + Math.floorDiv(years, 400);
    return MARCH_OF_YEAR_ZERO + 365 * years + leapDays + (153 * months + 2) / 5 + day - 1;
  }
}
