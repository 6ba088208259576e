package dev.laketail.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;

/** The folders and processes of one run. They go when it is closed or the JVM is told to stop. */
final class Scratch implements AutoCloseable {
  private final Path root;
  private final List<Process> processes = new ArrayList<>();
  private boolean closed;

  Scratch() throws IOException {
    root = Files.createTempDirectory("laketail-benchmark");
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  synchronized Path folder(String name) throws IOException {
    requireOpen();
    return Files.createDirectories(root.resolve(name));
  }

  synchronized Process start(ProcessBuilder program) throws IOException {
    requireOpen();
    Process process = program.start();
    processes.add(process);
    return process;
  }

  @Override
  public synchronized void close() {
    closed = true;
    for (Process process : processes) {
      if (process.isAlive()) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
      }
    }
    try {
      FileUtils.deleteDirectory(root.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  synchronized void requireOpen() {
    if (closed) {
      throw new BenchmarkFailure("The benchmark was stopped.");
    }
  }
}
