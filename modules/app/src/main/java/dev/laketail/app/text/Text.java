package dev.laketail.app.text;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbers, times and users' text as people read them. */
public final class Text {
  /** Control characters, line separators and the marks that reverse the direction of text. */
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202a-\\u202e\\u2066-\\u2069]");

  private static final Pattern SHELL_SAFE = Pattern.compile("[\\w@%+=:,./-]+");
  private static final List<String> BYTE_UNITS = List.of("kB", "MB", "GB", "TB");

  private Text() {}

  public static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  public static String count(long number, String noun) {
    return number(number) + " " + noun + (number == 1 ? "" : "s");
  }

  public static String bytes(long bytes) {
    if (bytes < 1000) {
      return count(bytes, "byte");
    }
    int unit = Math.min((int) Math.log10((double) bytes) / 3, BYTE_UNITS.size());
    return String.format(
        Locale.ROOT, "%.1f %s", bytes / Math.pow(1000, unit), BYTE_UNITS.get(unit - 1));
  }

  public static String duration(Duration time) {
    if (time.toDays() > 0) {
      return time.toDays() + "d " + time.toHoursPart() + "h";
    }
    if (time.toHours() > 0) {
      return time.toHours() + "h " + time.toMinutesPart() + "m";
    }
    return (time.toMinutes() > 0 ? time.toMinutes() + "m " : "") + time.toSecondsPart() + "s";
  }

  public static String time(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  /** Escapes whatever would move a terminal's cursor, line breaks included. */
  public static String oneLine(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(at -> Matcher.quoteReplacement(escape(at.group().charAt(0))));
  }

  /** Like {@link #oneLine}, but keeps line breaks. */
  public static String printable(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(
            at ->
                at.group().equals("\n")
                    ? "\n"
                    : Matcher.quoteReplacement(escape(at.group().charAt(0))));
  }

  /** Returns the text as one word of a POSIX shell. */
  public static String shellWord(String text) {
    return SHELL_SAFE.matcher(text).matches() ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  /** Returns the text in double quotes, as JSON and YAML read it. */
  public static String quoted(String text) {
    return '"' + oneLine(text.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
  }

  private static String escape(char character) {
    return switch (character) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> "\\u%04x".formatted((int) character);
    };
  }
}
