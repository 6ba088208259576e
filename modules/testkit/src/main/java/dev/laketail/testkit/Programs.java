package dev.laketail.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Installs the programs that tests need, once for each user, and runs them. */
public final class Programs {
  static final boolean ROOT = "root".equals(System.getProperty("user.name"));

  /** Root's servers run as another user, who cannot enter root's home. */
  private static final Path CACHE =
      ROOT
          ? Path.of("/var/cache/laketail")
          : Path.of(System.getProperty("user.home"), ".cache", "laketail");

  /** Fills an empty folder. */
  interface Installer {
    void installInto(Path folder) throws Exception;
  }

  private Programs() {}

  /** Returns an environment with these conda-forge packages; skips the test without micromamba. */
  public static Path conda(String name, String... packages) {
    return cached(
        name,
        folder -> {
          if (!isOnPath("micromamba")) {
            throw unavailable(name, "micromamba, which would install it, is not on the PATH");
          }
          createEnvironment(folder, packages);
        });
  }

  /** Runs a program to its end and returns what it printed; fails unless it succeeds. */
  public static String run(ProcessBuilder program) {
    return Unchecked.get(
        () -> {
          Process process = program.redirectErrorStream(true).start();
          process.getOutputStream().close();
          String output = new String(process.getInputStream().readAllBytes(), UTF_8);
          if (process.waitFor() != 0) {
            throw new IllegalStateException(program.command() + " failed:\n" + output);
          }
          return output;
        });
  }

  /** The file lock keeps out other JVMs, and the monitor other threads of this one. */
  static synchronized Path cached(String name, Installer installer) {
    Path folder = CACHE.resolve(name);
    Path complete = folder.resolve(".installed");
    Unchecked.run(
        () -> {
          Files.createDirectories(CACHE);
          try (FileChannel lock = FileChannel.open(CACHE.resolve(name + ".lock"), CREATE, WRITE)) {
            lock.lock();
            if (!Files.exists(complete)) {
              deleteTree(folder);
              installer.installInto(folder);
              Files.createFile(complete);
            }
          }
        });
    return folder;
  }

  static void createEnvironment(Path folder, String... packages) {
    List<String> command = new ArrayList<>(List.of("micromamba", "create", "-y", "-q"));
    command.addAll(List.of("-p", folder.toString(), "--override-channels", "-c", "conda-forge"));
    command.addAll(List.of(packages));
    run(new ProcessBuilder(command));
  }

  static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }

  static boolean isOnPath(String program) {
    return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .anyMatch(folder -> Files.isExecutable(Path.of(folder, program)));
  }

  static TestAbortedException unavailable(String program, String reason) {
    return new TestAbortedException("It needs " + program + ", and " + reason + ".");
  }

  static void deleteTree(Path folder) throws IOException {
    if (Files.exists(folder)) {
      try (Stream<Path> paths = Files.walk(folder)) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }
}
