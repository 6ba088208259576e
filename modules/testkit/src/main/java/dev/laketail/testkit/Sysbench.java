package dev.laketail.testkit;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Debian's sysbench, with its workload {@code oltp_write_only}. */
public final class Sysbench {
  private Sysbench() {}

  /**
   * Returns the command line for a database, to be run by the caller.
   *
   * @param arguments options such as {@code --tables=2}, and then {@code prepare} or {@code run}
   */
  public static ProcessBuilder writeOnly(MySqlDatabase database, String... arguments) {
    Path home =
        Programs.cached("sysbench", folder -> Apt.unpack(folder, List.of("sysbench"), "usr/bin"));
    Path scripts = home.resolve("root/usr/share/sysbench");
    List<String> command =
        new ArrayList<>(
            List.of(
                home.resolve("bin/sysbench").toString(),
                scripts.resolve("oltp_write_only.lua").toString(),
                "--db-driver=mysql",
                "--mysql-host=127.0.0.1",
                "--mysql-port=" + database.server().port(),
                "--mysql-user=" + MySqlServer.USER,
                "--mysql-password=" + MySqlServer.PASSWORD,
                "--mysql-db=" + database.name()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("LUA_PATH", scripts.resolve("?.lua").toString());
    // caching_sha2_password is a plugin of the client library, which was unpacked if missing.
    Unchecked.run(
        () -> {
          try (Stream<Path> paths = Files.walk(home)) {
            paths
                .filter(path -> path.endsWith("libmariadb3/plugin"))
                .forEach(path -> builder.environment().put("MARIADB_PLUGIN_DIR", path.toString()));
          }
        });
    return builder;
  }
}
