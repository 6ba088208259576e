package dev.laketail.app.settings;

import dev.laketail.pipeline.VerifySchedule;
import java.time.Duration;
import java.time.LocalTime;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code verify_every} and {@code verify_hours}. */
final class VerifySettings {
  private static final String TIME = "((?:[01]?\\d|2[0-3]):[0-5]\\d|24:00)";
  private static final Pattern HOURS = Pattern.compile(TIME + " *[-\\u2013] *" + TIME);

  private VerifySettings() {}

  static VerifySchedule read(Setting every, Setting hours) {
    if (!hours.isSet()) {
      return new VerifySchedule(period(every), LocalTime.MIDNIGHT, LocalTime.MIDNIGHT);
    }
    Matcher times = HOURS.matcher(hours.isScalar() ? hours.text().strip() : "");
    if (!times.matches()) {
      throw hours.invalid("must be two times on a 24-hour clock, such as \"01:00-05:00\".");
    }
    int from = minutes(times.group(1));
    int until = minutes(times.group(2));
    if (from == until) {
      throw hours.invalid("ends when it starts. Give it a later end, or remove it for any hour.");
    }
    return new VerifySchedule(
        period(every), LocalTime.MIDNIGHT.plusMinutes(from), LocalTime.MIDNIGHT.plusMinutes(until));
  }

  private static @Nullable Duration period(Setting every) {
    if (!every.isSet()) {
      return VerifySchedule.DAILY.every();
    }
    if (every.isOff()) {
      return null;
    }
    Duration period = every.duration("30m, 24h or 7d, or else never");
    if (period.isZero()) {
      throw every.invalid("is zero. Give it a time such as 24h, or write never.");
    }
    return period;
  }

  private static int minutes(String time) {
    String[] parts = time.split(":", -1);
    return 60 * Integer.parseInt(parts[0]) + Integer.parseInt(parts[1]);
  }
}
