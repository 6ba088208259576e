package dev.laketail.testkit;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** The servers with a binlog that tests can start. */
public enum MySqlVersion {
  MYSQL_8_0("8.0"),
  MYSQL_8_4("8.4"),
  MYSQL_9("9"),
  MARIADB("mariadb");

  /** Chooses the versions that tests run on, as in {@code -Dlaketail.mysql=8.0,9,mariadb}. */
  public static final String PROPERTY = "laketail.mysql";

  private final String label;

  MySqlVersion(String label) {
    this.label = label;
  }

  /** Returns the versions in {@link #PROPERTY}, by default MySQL 8.4 and MariaDB. */
  public static List<MySqlVersion> chosen() {
    return chosenOr(MYSQL_8_4, MARIADB);
  }

  /** Returns the versions in {@link #PROPERTY}, or these if it is not set. */
  public static List<MySqlVersion> chosenOr(MySqlVersion... defaults) {
    String labels = System.getProperty(PROPERTY);
    return labels == null
        ? List.of(defaults)
        : Arrays.stream(labels.split(",", -1)).map(MySqlVersion::of).toList();
  }

  public boolean isMariaDb() {
    return this == MARIADB;
  }

  @Override
  public String toString() {
    return isMariaDb() ? "MariaDB" : "MySQL " + label;
  }

  String folderName() {
    return isMariaDb() ? label : "mysql-" + label;
  }

  /** Returns the folder whose {@code bin} holds the server and its clients. */
  Path install() {
    if (!isMariaDb()) {
      return Programs.conda(folderName(), "mysql-server=" + label, "mysql-client=" + label);
    }
    List<String> packages =
        List.of("mariadb-server-core", "mariadb-server", "mariadb-client-core", "mariadb-client");
    return Programs.cached(
        folderName(), folder -> Apt.unpack(folder, packages, "usr/bin", "usr/sbin"));
  }

  private static MySqlVersion of(String label) {
    return Arrays.stream(values())
        .filter(version -> version.label.equals(label))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    PROPERTY + " takes 8.0, 8.4, 9 and mariadb, and not '" + label + "'."));
  }
}
