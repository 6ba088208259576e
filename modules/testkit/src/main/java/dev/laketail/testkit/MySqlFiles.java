package dev.laketail.testkit;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The programs of one {@link MySqlVersion}, and the data directory that its servers start from. */
record MySqlFiles(MySqlVersion version, Path home) {
  private static final String CREATE_USER =
      """
      FLUSH PRIVILEGES;
      CREATE USER '%1$s'@'%%' IDENTIFIED BY '%2$s';
      GRANT ALL ON *.* TO '%1$s'@'%%' WITH GRANT OPTION;
      """
          .formatted(MySqlServer.USER, MySqlServer.PASSWORD);

  /** MySQL takes this one only when it makes a data directory. */
  private static final String NAME_CASE = "lower_case_table_names=1";

  static MySqlFiles of(MySqlVersion version) {
    return new MySqlFiles(version, version.install());
  }

  Path binary(String name) {
    return home.resolve("bin").resolve(name);
  }

  /** Returns the server's command line. Every write reaches the kernel, and none the disk. */
  List<String> serverCommand(Path data) {
    List<String> command = new ArrayList<>(List.of(binary("mysqld").toString()));
    command.addAll(commonOptions(data));
    command.addAll(
        List.of(
            "--innodb_flush_method=nosync",
            "--innodb_flush_log_at_trx_commit=2",
            "--innodb_doublewrite=0",
            "--sync_binlog=0",
            "--performance_schema=OFF"));
    command.addAll(
        version.isMariaDb()
            ? List.of("--debug-no-sync", "--plugin-dir=" + base().resolve("lib/mysql/plugin"))
            : List.of("--loose-mysqlx=OFF", "--innodb_redo_log_capacity=64M"));
    return command;
  }

  /** Copies a data directory that was made once, since making one takes seconds. */
  void createDataDirectory(Path data, List<String> settings) throws Exception {
    boolean lowerCase = settings.contains(NAME_CASE) && !version.isMariaDb();
    String name = version.folderName() + (lowerCase ? "-data-lower-case" : "-data");
    Path template = Programs.cached(name, folder -> initialize(folder, lowerCase)).resolve("data");
    try (Stream<Path> paths = Files.walk(template)) {
      for (Path path : paths.toList()) {
        Files.copy(path, data.resolve(template.relativize(path)));
      }
    }
  }

  private void initialize(Path folder, boolean lowerCase) throws Exception {
    Path data = Files.createDirectories(folder).resolve("data");
    Path script = Files.writeString(folder.resolve("user.sql"), CREATE_USER);
    List<String> command = new ArrayList<>();
    if (version.isMariaDb()) {
      command.add(binary("mariadb-install-db").toString());
      command.addAll(commonOptions(data));
      command.addAll(List.of("--skip-test-db", "--extra-file=" + script));
    } else {
      command.addAll(serverCommand(data));
      command.addAll(List.of("--initialize", "--skip-log-bin", "--init-file=" + script));
      command.add("--innodb_redo_log_capacity=8M");
    }
    if (lowerCase) {
      command.add("--" + NAME_CASE);
    }
    Programs.run(new ProcessBuilder(command));
    // It holds server_uuid, of which each copy has to draw its own.
    Files.deleteIfExists(data.resolve("auto.cnf"));
  }

  private List<String> commonOptions(Path data) {
    List<String> options = new ArrayList<>();
    options.addAll(List.of("--no-defaults", "--basedir=" + base(), "--datadir=" + data));
    options.addAll(
        List.of(
            "--skip-name-resolve",
            "--innodb_use_native_aio=0",
            "--innodb_buffer_pool_size=128M",
            "--innodb_log_buffer_size=8M"));
    if (version.isMariaDb()) {
      options.add("--innodb_log_file_size=32M");
    }
    if (Programs.ROOT) {
      options.add("--user=root");
    }
    return options;
  }

  private Path base() {
    return version.isMariaDb() ? home.resolve("root/usr") : home;
  }
}
