package dev.laketail.mysql.client;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The server at the other end of a session.
 *
 * @param version such as 80033 for 8.0.33, or 101118 for 10.11.18
 * @param identity MySQL's server_uuid, or MariaDB's server_id
 */
public record Server(boolean mariadb, int version, String identity) {
  private static final Pattern VERSION = Pattern.compile("(\\d+)\\.(\\d+)\\.(\\d+)");

  static Server of(String versionText, String identity) {
    Matcher parts = VERSION.matcher(versionText);
    int version = 0;
    if (parts.lookingAt()) {
      for (int i = 1; i <= 3; i++) {
        version = version * 100 + Integer.parseInt(parts.group(i));
      }
    }
    return new Server(versionText.contains("MariaDB"), version, identity);
  }

  /** Returns the product and its version, such as MySQL 8.0.33. */
  public String describe() {
    return (mariadb ? "MariaDB " : "MySQL ")
        + version / 10000
        + "."
        + version / 100 % 100
        + "."
        + version % 100;
  }

  /** Returns the statement that shows the binlog's file, its end and its filters. */
  public String showBinlogStatus() {
    return !mariadb && version >= 80200 ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS";
  }
}
