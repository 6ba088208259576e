package dev.laketail.testkit;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Unpacks Debian packages into a folder without changing the system. It keeps package lists of its
 * own, because the system's may be empty or name files that the mirror no longer has.
 */
final class Apt {
  private static final Pattern MISSING_LIBRARY = Pattern.compile("(?m)^Inst (lib\\S+)");

  // The libraries that the system lacks are found only through this variable.
  private static final String LAUNCHER =
      """
      #!/bin/sh
      root="$(dirname "$0")/../root"
      libraries="lib/$(uname -m)-linux-gnu"
      export LD_LIBRARY_PATH="$root/usr/$libraries:$root/$libraries"
      exec "$root/%s" "$@"
      """;

  private static @Nullable Path state;

  private Apt() {}

  /** Returns the names that start with a prefix, and none on a system without apt. */
  static List<String> packageNames(String prefix) {
    return Programs.isOnPath("apt-get")
        ? Programs.run(command("apt-cache", List.of("pkgnames", prefix))).lines().toList()
        : List.of();
  }

  /**
   * Unpacks the packages, and the libraries that they need, into {@code folder/root}, and writes a
   * launcher into {@code folder/bin} for each program. Skips the test if apt lacks a package.
   */
  static void unpack(Path folder, List<String> packages, String... programFolders)
      throws Exception {
    for (String name : packages) {
      if (!packageNames(name).contains(name)) {
        throw Programs.unavailable("the Debian package " + name, "apt is missing or lacks it");
      }
    }
    ProcessBuilder plan = command("apt-get", List.of("install", "-s", "--no-install-recommends"));
    plan.command().addAll(packages);
    List<String> download = new ArrayList<>(List.of("download"));
    download.addAll(packages);
    MISSING_LIBRARY.matcher(Programs.run(plan)).results().forEach(m -> download.add(m.group(1)));
    Path archives = Files.createDirectories(folder.resolve("packages"));
    Programs.run(command("apt-get", download).directory(archives.toFile()));
    Path root = folder.resolve("root");
    for (Path archive : list(archives)) {
      Programs.run(new ProcessBuilder("dpkg", "-x", archive.toString(), root.toString()));
    }
    Programs.deleteTree(archives);
    Path launchers = Files.createDirectories(folder.resolve("bin"));
    for (String programs : programFolders) {
      for (Path program : list(root.resolve(programs))) {
        Path launcher = launchers.resolve(program.getFileName());
        Files.writeString(launcher, LAUNCHER.formatted(root.relativize(program)));
        Files.setPosixFilePermissions(launcher, PosixFilePermissions.fromString("rwxr-xr-x"));
      }
    }
  }

  private static synchronized ProcessBuilder command(String program, List<String> arguments) {
    if (state == null) {
      state = Unchecked.get(Apt::fetchLists);
    }
    return command(state, program, arguments);
  }

  private static ProcessBuilder command(Path folder, String program, List<String> arguments) {
    List<String> command = new ArrayList<>(List.of(program));
    command.addAll(List.of("-o", "Dir::State::Lists=" + folder.resolve("lists")));
    command.addAll(List.of("-o", "Dir::Cache=" + folder.resolve("cache")));
    command.addAll(arguments);
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("LC_ALL", "C");
    return builder;
  }

  private static Path fetchLists() throws Exception {
    Path folder = Files.createTempDirectory("laketail-apt");
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> Unchecked.run(() -> Programs.deleteTree(folder))));
    Files.createDirectories(folder.resolve("lists/partial"));
    Files.createDirectories(folder.resolve("cache"));
    try {
      Programs.run(command(folder, "apt-get", List.of("update")));
    } catch (IllegalStateException e) {
      // One broken source fails the command, and the others' lists may still have the package.
      System.err.println(e.getMessage());
    }
    return folder;
  }

  private static List<Path> list(Path folder) throws Exception {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }
}
