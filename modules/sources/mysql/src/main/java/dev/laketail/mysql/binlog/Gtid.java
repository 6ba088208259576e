package dev.laketail.mysql.binlog;

/**
 * A transaction's name on every server.
 *
 * @param origin MySQL's UUID with any tag, or MariaDB's domain and server id
 */
public record Gtid(String origin, long number) {
  static boolean isMariaDb(String origin) {
    return origin.indexOf('-') == origin.lastIndexOf('-');
  }

  /** MariaDB numbers the transactions of a domain in one sequence, whichever server made them. */
  String domain() {
    return origin.substring(0, origin.indexOf('-'));
  }

  @Override
  public String toString() {
    return origin + (isMariaDb(origin) ? "-" : ":") + number;
  }
}
