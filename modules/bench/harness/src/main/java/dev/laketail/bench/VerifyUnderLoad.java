package dev.laketail.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.laketail.testkit.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Shows that {@code verify} is exact while the table is written and a run follows it. */
final class VerifyUnderLoad {
  private static final int CLEAN_RUNS = 20;

  private final SourceDatabase source;
  private final Scratch scratch;
  private final Laketail laketail;
  private final Path logs;
  private final List<Duration> times = new ArrayList<>();
  private long changes;

  VerifyUnderLoad(SourceDatabase source, Scratch scratch, Laketail laketail) throws IOException {
    this.source = source;
    this.scratch = scratch;
    this.laketail = laketail;
    this.logs = scratch.folder("logs");
  }

  /** Returns what it has shown, on the only table of a source that has keys from 1 to rows. */
  String run(long rows) throws IOException, InterruptedException {
    laketail.holdLog();
    Process run = start("run", laketail.command("run", source.database().url()));
    Await.until("the run is active", () -> !run.isAlive() || status().get("running").asBoolean());
    // The last row is left alone, since a later change would put its wrong value right.
    Process writer = start("writer", source.writer(rows - 1, logs));
    Await.until("the writer has begun", () -> !writer.isAlive() || capturedChanges() > 0);
    Instant started = Instant.now();
    for (int i = 1; i <= CLEAN_RUNS; i++) {
      JsonNode found = verify(0, run, writer);
      require(found.get("source_rows").asLong() == rows, "verify missed rows: " + found);
    }
    String table = source.tables().get(0);
    List<String> columns = source.columnNames(table);
    String column = columns.get(columns.size() - 1);
    source.executeUnlogged(
        table, "update %s set %s = 'wrong' where id = %d".formatted(table, column, rows));
    JsonNode found = verify(1, run, writer);
    String expected =
        "[{\"kind\":\"differs\",\"key\":{\"id\":\"%d\"},\"columns\":[\"%s\"]}]"
            .formatted(rows, column);
    require(
        found.get("differing_rows").asLong() == 1
            && found.get("differences").toString().equals(expected),
        "verify did not name the one wrong value: " + found);
    require(status().at("/tables/0/gap").isNull(), "The run has repaired the table meanwhile.");
    Duration elapsed = Duration.between(started, Instant.now());
    writer.destroy();
    run.destroy();
    run.waitFor();
    times.sort(null);
    return """
    %d verifications of %,d rows raised no false alarm.
    With one value made wrong, verify named only id %d and its column %s.
    A verification took %s s at the median and %s s at most.
    The run captured %,d changes in %s s meanwhile.
    """
        .formatted(
            CLEAN_RUNS,
            rows,
            rows,
            column,
            Report.seconds(times.get(times.size() / 2)),
            Report.seconds(times.get(times.size() - 1)),
            changes,
            Report.seconds(elapsed));
  }

  private JsonNode verify(int expectedStatus, Process run, Process writer)
      throws IOException, InterruptedException {
    Instant started = Instant.now();
    int status = start("verify", laketail.command("verify", "--json")).waitFor();
    Duration time = Duration.between(started, Instant.now());
    times.add(time);
    require(run.isAlive(), "The run has ended:\n" + log("run"));
    require(writer.isAlive(), "The writer has ended:\n" + log("writer"));
    require(
        status == expectedStatus, "verify exited with status " + status + ":\n" + log("verify"));
    long before = changes;
    changes = capturedChanges();
    require(changes > before, "Nothing was written during a verification.");
    System.err.printf("verify %d: %s s%n", times.size(), Report.seconds(time));
    return output("verify").at("/tables/0");
  }

  private long capturedChanges() throws IOException, InterruptedException {
    return status().at("/tables/0/changes").asLong();
  }

  private JsonNode status() throws IOException, InterruptedException {
    int status = start("status", laketail.command("status", "--json")).waitFor();
    require(status <= 1, "status has failed:\n" + log("status"));
    return output("status");
  }

  private Process start(String name, ProcessBuilder program) throws IOException {
    return scratch.start(
        program
            .redirectOutput(logs.resolve(name + ".out").toFile())
            .redirectError(logs.resolve(name + ".err").toFile()));
  }

  private JsonNode output(String name) throws IOException {
    return new ObjectMapper().readTree(logs.resolve(name + ".out").toFile());
  }

  private String log(String name) throws IOException {
    scratch.requireOpen();
    return Files.readString(logs.resolve(name + ".out"))
        + Files.readString(logs.resolve(name + ".err"));
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new BenchmarkFailure(otherwise);
    }
  }
}
