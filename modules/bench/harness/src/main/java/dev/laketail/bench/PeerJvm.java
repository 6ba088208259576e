package dev.laketail.bench;

import dev.laketail.testkit.Checkout;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Starts a peer on the class path of its own module. A peer takes the number of rows to await as
 * its first argument, and prints how many it had and when, in milliseconds since the epoch.
 */
record PeerJvm(Meter meter) {
  private static final List<String> OPTIONS =
      List.of(
          "-Xmx4g",
          "-Xlog:disable", // The JVM's own warnings would go among the results.
          "-Xlog:all=warning:stderr",
          "--add-opens=java.base/java.nio=ALL-UNNAMED",
          "--add-opens=java.base/java.util=ALL-UNNAMED",
          "--add-opens=java.base/java.lang=ALL-UNNAMED",
          "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");

  Usage run(Entrant peer, String mainClass, Path folder, long awaitedRows, String... arguments)
      throws IOException, InterruptedException {
    Path built = Checkout.root().resolve("modules/bench/" + peer + "/target");
    String libraries = Files.readString(built.resolve("classpath")).strip();
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(OPTIONS);
    command.add("-Djava.io.tmpdir=" + folder);
    command.addAll(List.of("-cp", built.resolve("classes") + File.pathSeparator + libraries));
    command.addAll(List.of(mainClass, Long.toString(awaitedRows)));
    command.addAll(List.of(arguments));
    Usage usage = meter.run(peer, new ProcessBuilder(command), folder);

    String[] outcome = Files.readString(folder.resolve(Meter.OUTPUT)).strip().split(" ", -1);
    if (Long.parseLong(outcome[0]) != awaitedRows) {
      throw new BenchmarkFailure(
          "%s ended with %s rows instead of %d.".formatted(peer, outcome[0], awaitedRows));
    }
    return usage.finishedAt(Instant.ofEpochMilli(Long.parseLong(outcome[1])));
  }
}
