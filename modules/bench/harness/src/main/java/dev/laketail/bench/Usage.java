package dev.laketail.bench;

import java.time.Duration;
import java.time.Instant;

/** What one process used, and what the server used meanwhile. */
record Usage(
    Instant started,
    Instant finished,
    long peakResidentBytes,
    Duration cpu,
    Duration serverCpu,
    long serverTemporaryBytes) {

  Duration elapsed() {
    return Duration.between(started, finished);
  }

  Usage finishedAt(Instant lastRow) {
    return new Usage(started, lastRow, peakResidentBytes, cpu, serverCpu, serverTemporaryBytes);
  }
}
