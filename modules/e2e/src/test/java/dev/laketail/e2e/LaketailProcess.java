package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.app.Main;
import dev.laketail.testkit.Await;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** laketail as a process of its own with a heap of 512 MB, working in a folder. */
final class LaketailProcess implements AutoCloseable {
  private final Path folder;
  private final Process process;
  private final Path log;

  LaketailProcess(Path folder, String... arguments) throws IOException {
    this.folder = folder;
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

  /** Waits until the lake has this many more metadata files. */
  void awaitCommits(int count) {
    long goal = commits() + count;
    Await.until(
        "the lake has moved on",
        () -> {
          assertAlive();
          return commits() >= goal;
        });
  }

  /** Sends SIGKILL. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  /** Adds up the version numbers that begin the names of each table's metadata files. */
  private long commits() {
    long commits = 0;
    for (File namespace : children(folder.resolve("lake").toFile())) {
      for (File table : children(namespace)) {
        commits +=
            children(new File(table, "metadata")).stream()
                .map(File::getName)
                .filter(name -> name.endsWith(".metadata.json"))
                .mapToLong(name -> 1 + Long.parseLong(name.substring(0, name.indexOf('-'))))
                .max()
                .orElse(0);
      }
    }
    return commits;
  }

  private static List<File> children(File folder) {
    return Arrays.asList(Objects.requireNonNullElse(folder.listFiles(), new File[0]));
  }
}
