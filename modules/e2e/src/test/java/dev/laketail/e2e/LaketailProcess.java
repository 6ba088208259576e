package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.app.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** laketail as a process of its own with a heap of 512 MB, working in a folder. */
final class LaketailProcess implements AutoCloseable {
  private final Process process;
  private final Path log;

  LaketailProcess(Path folder, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx512m", "-XX:+UseParallelGC"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    command.addAll(List.of(arguments));
    log = Files.createTempFile(folder, "laketail", ".log");
    process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
  }

  static void runOnce(Path folder, String url) throws IOException, InterruptedException {
    try (LaketailProcess run = new LaketailProcess(folder, "run", url, "--once")) {
      assertThat(run.awaitExit()).as(run.output()).isZero();
    }
  }

  int awaitExit() throws InterruptedException {
    return process.waitFor();
  }

  String output() throws IOException {
    return Files.readString(log);
  }

  void assertAlive() throws IOException {
    assertThat(process.isAlive()).as(output()).isTrue();
  }

  /** Sends SIGKILL. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
