package dev.laketail.testkit;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Gets PostgreSQL from conda-forge or else from apt, without changing the system. */
final class PostgresBinaries {
  private static final int NEWEST_VERSION = 18;
  private static final Pattern SERVER_PACKAGE = Pattern.compile("(?m)^postgresql-(1[3-8])$");
  private static final Pattern MISSING_PACKAGE = Pattern.compile("(?m)^Inst (lib\\S+)");

  private PostgresBinaries() {}

  static int newestVersion() {
    return Programs.isOnPath("micromamba")
        ? NEWEST_VERSION
        : aptVersions().stream().max(Integer::compare).orElse(NEWEST_VERSION);
  }

  static Path of(int version) {
    String name = "postgresql-" + version;
    return Programs.cached(
            name,
            folder -> {
              if (Programs.isOnPath("micromamba")) {
                Programs.createEnvironment(folder, "postgresql=" + version);
              } else if (aptVersions().contains(version)) {
                unpackFromApt(version, folder);
              } else {
                throw Programs.unavailable(
                    "PostgreSQL " + version,
                    "micromamba is not on the PATH and apt lists no package " + name);
              }
            })
        .resolve("bin");
  }

  private static List<Integer> aptVersions() {
    if (!Programs.isOnPath("apt-cache")) {
      return List.of();
    }
    String names = Programs.run(new ProcessBuilder("apt-cache", "pkgnames", "postgresql-1"));
    return matches(SERVER_PACKAGE, names).map(Integer::valueOf).toList();
  }

  private static void unpackFromApt(int version, Path folder) throws Exception {
    String server = "postgresql-" + version;
    String plan =
        Programs.run(
            new ProcessBuilder("apt-get", "install", "-s", "--no-install-recommends", server));
    List<String> download =
        new ArrayList<>(List.of("apt-get", "download", server, "postgresql-client-" + version));
    matches(MISSING_PACKAGE, plan).forEach(download::add);
    Path packages = Files.createDirectories(folder.resolve("packages"));
    Programs.run(new ProcessBuilder(download).directory(packages.toFile()));
    Path root = folder.resolve("root");
    for (Path archive : list(packages)) {
      Programs.run(new ProcessBuilder("dpkg", "-x", archive.toString(), root.toString()));
    }
    Path launchers = Files.createDirectories(folder.resolve("bin"));
    for (Path program : list(root.resolve("usr/lib/postgresql/" + version + "/bin"))) {
      // The libraries that the system lacks are found only through this variable.
      String script =
          """
          #!/bin/sh
          root="$(dirname "$0")/../root"
          libraries="lib/$(uname -m)-linux-gnu"
          LD_LIBRARY_PATH="$root/usr/$libraries:$root/$libraries" exec "$root/%s" "$@"
          """
              .formatted(root.relativize(program));
      Path launcher = Files.writeString(launchers.resolve(program.getFileName()), script);
      Files.setPosixFilePermissions(launcher, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
  }

  private static Stream<String> matches(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1));
  }

  private static List<Path> list(Path folder) throws Exception {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }
}
