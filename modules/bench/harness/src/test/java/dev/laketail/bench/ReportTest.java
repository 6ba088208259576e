package dev.laketail.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportTest {
  @Test
  void ratiosCompareTheMedianRunsOfOnePhase() {
    List<Result> results =
        List.of(
            run(Entrant.FLINK, Phase.SNAPSHOT, 40),
            run(Entrant.LAKETAIL, Phase.SNAPSHOT, 1),
            run(Entrant.LAKETAIL, Phase.SNAPSHOT, 30),
            run(Entrant.LAKETAIL, Phase.SNAPSHOT, 5),
            run(Entrant.LAKETAIL, Phase.VERIFY, 8),
            run(Entrant.FLINK, Phase.CHANGES, 10));

    assertThat(new Report(results).table().replace(" ", "").lines().skip(2))
        .containsExactly(
            "|snapshot|laketail|10,000|5.0|2,000|||300|7.0|2.0|4|||",
            "|snapshot|flink|10,000|40.0|250|8.00x||300|7.0|2.0|4|||",
            "|verify|laketail|10,000|8.0|1,250||1.60x|300|7.0|2.0|4|||",
            "|changes|flink|10,000|10.0|1,000|||300|7.0|2.0|4|||");
  }

  private static Result run(Entrant entrant, Phase phase, int seconds) {
    Usage usage =
        new Usage(
            Instant.EPOCH,
            Instant.ofEpochSecond(seconds),
            300_000_000,
            Duration.ofSeconds(7),
            Duration.ofSeconds(2),
            4_000_000);
    return new Result(entrant, new Work(phase, 9_000, 1_000), usage, 0, 0);
  }
}
