package dev.laketail.pipeline;

import java.time.Duration;
import java.time.LocalTime;
import org.jspecify.annotations.Nullable;

/**
 * When a run verifies its tables by itself.
 *
 * @param every null for never
 * @param from with {@code until}, the time of day in which a verification may start, on this
 *     machine's clock; it may span midnight, and equal times stand for the whole day
 */
public record VerifySchedule(@Nullable Duration every, LocalTime from, LocalTime until) {
  public static final VerifySchedule DAILY =
      new VerifySchedule(Duration.ofHours(24), LocalTime.MIDNIGHT, LocalTime.MIDNIGHT);

  public boolean isDue(Duration sinceLast, LocalTime now) {
    boolean started = !now.isBefore(from);
    boolean ended = !now.isBefore(until);
    boolean open = from.isBefore(until) ? (started && !ended) : (started || !ended);
    return open && every != null && sinceLast.compareTo(every) >= 0;
  }
}
