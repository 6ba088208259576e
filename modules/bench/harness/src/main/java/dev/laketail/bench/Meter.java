package dev.laketail.bench;

import dev.laketail.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs one program at a time and measures what it and the server use. */
final class Meter {
  /** The file in the program's folder that receives its standard output. */
  static final String OUTPUT = "stdout";

  private static final String LOG = "stderr";
  private static final int LOG_LINES_SHOWN = 60;
  private static final long SAMPLE_MILLIS = 50;

  /** A peer that misses a row would wait for it for ever. */
  private static final Duration DEADLINE = Duration.ofMinutes(15);

  private final SourceDatabase source;
  private final Scratch scratch;

  Meter(SourceDatabase source, Scratch scratch) {
    this.source = source;
    this.scratch = scratch;
  }

  /** Runs the program in the folder until it exits, and fails unless it succeeds. */
  Usage run(Entrant entrant, ProcessBuilder program, Path folder)
      throws IOException, InterruptedException {
    program
        .directory(folder.toFile())
        .redirectOutput(folder.resolve(OUTPUT).toFile())
        .redirectError(folder.resolve(LOG).toFile());
    source.checkpoint();
    long temporaryBefore = source.serverTemporaryBytes();
    Duration serverCpuBefore = source.serverCpu();
    Duration cpuBefore = ProcFiles.cpuOfEndedChildren(ProcessHandle.current());
    Instant started = Instant.now();
    Process process = scratch.start(program);
    long peakResidentBytes = 0;
    while (!process.waitFor(SAMPLE_MILLIS, TimeUnit.MILLISECONDS)) {
      peakResidentBytes =
          Math.max(peakResidentBytes, ProcFiles.peakResidentBytes(process.toHandle()));
      if (Instant.now().isAfter(started.plus(DEADLINE))) {
        throw failure(entrant + " did not finish in " + DEADLINE.toMinutes() + " minutes", folder);
      }
    }
    Instant exited = Instant.now();
    if (process.exitValue() != 0) {
      scratch.requireOpen(); // If Ctrl-C ended the process, its log is of no interest.
      throw failure(entrant + " exited with status " + process.exitValue(), folder);
    }
    Duration cpu = ProcFiles.cpuOfEndedChildren(ProcessHandle.current()).minus(cpuBefore);
    source.awaitIdle();
    return new Usage(
        started,
        exited,
        peakResidentBytes,
        cpu,
        source.serverCpu().minus(serverCpuBefore),
        source.serverTemporaryBytes() - temporaryBefore);
  }

  /** Counts allocated blocks, as a sparse file's length says little. */
  static long diskBytes(Path folder) {
    String usage = Programs.run(new ProcessBuilder("du", "-sB1", folder.toString()));
    return Long.parseLong(usage.substring(0, usage.indexOf('\t')));
  }

  private static BenchmarkFailure failure(String what, Path folder) throws IOException {
    List<String> log = Files.readAllLines(folder.resolve(LOG));
    List<String> end = log.subList(Math.max(0, log.size() - LOG_LINES_SHOWN), log.size());
    return new BenchmarkFailure(what + ". Its log ends:\n" + String.join("\n", end));
  }
}
