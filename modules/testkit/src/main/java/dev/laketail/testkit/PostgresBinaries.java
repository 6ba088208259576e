package dev.laketail.testkit;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Gets PostgreSQL from conda-forge or else from apt, without changing the system. */
final class PostgresBinaries {
  private static final int NEWEST_VERSION = 18;
  private static final Pattern SERVER_PACKAGE = Pattern.compile("postgresql-1[3-8]");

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
                Apt.unpack(
                    folder,
                    List.of(name, "postgresql-client-" + version),
                    "usr/lib/postgresql/" + version + "/bin");
              } else {
                throw Programs.unavailable(
                    "PostgreSQL " + version,
                    "micromamba is not on the PATH and apt lists no package " + name);
              }
            })
        .resolve("bin");
  }

  private static List<Integer> aptVersions() {
    return Apt.packageNames("postgresql-1").stream()
        .filter(SERVER_PACKAGE.asMatchPredicate())
        .map(name -> Integer.valueOf(name.substring("postgresql-".length())))
        .toList();
  }
}
