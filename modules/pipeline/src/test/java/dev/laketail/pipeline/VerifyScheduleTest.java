package dev.laketail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.LocalTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerifyScheduleTest {
  private static final Duration DAY = Duration.ofDays(1);

  @ParameterizedTest
  @CsvSource({
    "02:00, 05:00, 01:59, false",
    "02:00, 05:00, 02:00, true",
    "02:00, 05:00, 04:59, true",
    "02:00, 05:00, 05:00, false",
    "22:00, 03:00, 21:59, false",
    "22:00, 03:00, 22:00, true",
    "22:00, 03:00, 00:00, true",
    "22:00, 03:00, 03:00, false",
    "22:00, 00:00, 23:59, true",
    "22:00, 00:00, 00:00, false",
    "07:00, 07:00, 06:59, true",
    "07:00, 07:00, 07:00, true"
  })
  void aVerificationStartsOnlyWithinItsHours(
      LocalTime from, LocalTime until, LocalTime now, boolean due) {
    assertThat(new VerifySchedule(DAY, from, until).isDue(DAY, now)).isEqualTo(due);
  }

  @Test
  void noneStartsEarlyOrWithoutAnInterval() {
    LocalTime noon = LocalTime.NOON;

    assertThat(VerifySchedule.DAILY.isDue(DAY.minusMillis(1), noon)).isFalse();
    assertThat(new VerifySchedule(null, noon, noon).isDue(DAY.multipliedBy(999), noon)).isFalse();
  }
}
