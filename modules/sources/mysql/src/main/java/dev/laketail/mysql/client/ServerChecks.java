package dev.laketail.mysql.client;

import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogCommand;
import dev.laketail.core.LaketailException;
import dev.laketail.core.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds what keeps a server or an account from giving laketail every change. */
public final class ServerChecks {
  private static final int OLDEST_MYSQL = 80000;
  private static final int OLDEST_MARIADB = 101100;
  private static final int CANNOT_READ_BINLOG = 1236;

  /** The databases of binlog-do-db and of binlog-ignore-db. */
  private record Filter(String only, String ignored) {
    static final Filter NONE = new Filter("", "");
  }

  private ServerChecks() {}

  public static List<Problem> of(Sessions sessions) {
    return sessions.call(session -> check(sessions, session));
  }

  /** Returns whether binlog-do-db and binlog-ignore-db let a database's rows into the binlog. */
  public static Predicate<String> loggedDatabases(Session session, boolean anyCase) {
    Filter filter = filterOf(session);
    String only = filter.only();
    String ignored = filter.ignored();
    return database ->
        only.isEmpty() ? !lists(ignored, database, anyCase) : lists(only, database, anyCase);
  }

  /** A filter can hide changes of the databases that it lets through, too. */
  public static Optional<Problem> ofFilters(Session session) {
    return filterOf(session).equals(Filter.NONE)
        ? Optional.empty()
        : Optional.of(
            Problem.warning(
                null,
                "With binlog-do-db or binlog-ignore-db, the binlog lacks a TRUNCATE or ALTER from a session whose default database is filtered out, and what cascades from a table there.",
                "Start the server without them; until then only `verify` finds such changes."));
  }

  /** Returns this session's account as GRANT names it. */
  public static String grantee(Session session) {
    String account = session.query("SELECT CURRENT_USER()").get(0).text(0);
    int at = account.lastIndexOf('@');
    return Sql.name(account.substring(0, at)) + "@" + Sql.name(account.substring(at + 1));
  }

  /** Returns how long the server keeps its binlog, or null if for ever. */
  public static @Nullable Duration retention(Session session) {
    return Retention.read(session).kept();
  }

  private static List<Problem> check(Sessions sessions, Session session) {
    Server server = session.server();
    if (server.version() < (server.mariadb() ? OLDEST_MARIADB : OLDEST_MYSQL)) {
      return List.of(
          Problem.error(
              null,
              "The server is %s, and laketail needs %s or later."
                  .formatted(server.describe(), server.mariadb() ? "10.11" : "8.0"),
              "Upgrade the server."));
    }
    String logsUpdates =
        server.mariadb() || server.version() < 80026 ? "log_slave_updates" : "log_replica_updates";
    Row variables =
        session
            .query(
                "SELECT @@log_bin, @@global.binlog_format, @@global.binlog_row_image, @@"
                    + logsUpdates)
            .get(0);
    boolean logging = variables.number(0) != 0;
    List<Problem> problems = new ArrayList<>();
    if (!logging) {
      problems.add(
          Problem.error(
              null,
              "The server writes no binlog.",
              "Start it with log_bin and without skip_log_bin in its option file. On Cloud SQL, turn on point-in-time recovery; on RDS, automated backups."));
    }
    if (!variables.text(1).equals("ROW")) {
      problems.add(
          Problem.error(
                  null,
                  "binlog_format is %s, and laketail needs ROW.".formatted(variables.text(1)),
                  howToSet(server)
                      + " Sessions that are open keep the old value until they reconnect.")
              .withSql(set(server, "binlog_format = 'ROW'")));
    }
    if (!variables.text(2).equals("FULL")) {
      problems.add(
          Problem.warning(
                  null,
                  "binlog_row_image is %s, not FULL, so an insert that leaves out a column has its row read again."
                      .formatted(variables.text(2)),
                  howToSet(server))
              .withSql(set(server, "binlog_row_image = 'FULL'")));
    }
    if (variables.number(3) == 0 && isReplica(session)) {
      problems.add(
          Problem.error(
              null,
              "The server is a replica, and leaves the changes that it replicates out of its binlog.",
              "Point the URL at the primary, or start the replica with %s in its option file. On Cloud SQL, turn on the replica's binary logging; on RDS, its automated backups."
                  .formatted(logsUpdates)));
    }
    if (logging) {
      Retention.read(session).problem(server).ifPresent(problems::add);
    }
    checkPrivileges(sessions, session, problems);
    return problems;
  }

  /** Roles and managed services grant in ways that the catalog does not show, so this tries. */
  private static void checkPrivileges(Sessions sessions, Session session, List<Problem> problems) {
    List<String> missing = new ArrayList<>();
    if (!sessions.mayReplicate(ServerChecks::mayReadBinlog)) {
      missing.add("REPLICATION SLAVE");
    }
    if (rowsIfAllowed(session, session.server().showBinlogStatus()).isEmpty()) {
      missing.add(session.server().mariadb() ? "BINLOG MONITOR" : "REPLICATION CLIENT");
    }
    if (missing.isEmpty() && !session.deniedDatabase()) {
      return;
    }
    Row current = session.query("SELECT CURRENT_USER(), 0 /*!80016 OR @@partial_revokes */").get(0);
    String account = current.text(0);
    String grantee = grantee(session);
    if (!missing.isEmpty()) {
      problems.add(
          Problem.error(
                  null,
                  "The account %s lacks %s, so it cannot read the binlog."
                      .formatted(account, String.join(" and ", missing)),
                  "Grant it as an administrator.")
              .withSql("GRANT %s ON *.* TO %s;".formatted(String.join(", ", missing), grantee)));
    }
    String database = sessions.settings().database();
    if (database != null && session.deniedDatabase()) {
      // Without partial_revokes, _ and % in a grant would match other databases too.
      String exactly =
          Sql.name(current.number(1) != 0 ? database : database.replaceAll("[_%\\\\]", "\\\\$0"));
      problems.add(
          Problem.error(
                  null,
                  "The account %s may read nothing in a database named %s."
                      .formatted(account, database),
                  "Correct the name at the end of the URL, or grant it as an administrator.")
              .withSql("GRANT SELECT ON %s.* TO %s;".formatted(exactly, grantee)));
    }
    session.close(); // A session keeps the global privileges that it logged in with.
  }

  /** Asks for a file that is not there, with the id 0, which displaces no replica. */
  private static boolean mayReadBinlog(Session session) {
    session.send(new DumpBinaryLogCommand(0, "laketail-checks-its-privileges", 4));
    try {
      session.packets().next();
      return true;
    } catch (LaketailException e) {
      if (Failures.code(e) != CANNOT_READ_BINLOG && !Failures.DENIED.contains(Failures.code(e))) {
        throw e;
      }
      return Failures.code(e) == CANNOT_READ_BINLOG;
    }
  }

  /** The checks report why there is no answer, if there is none. */
  private static Filter filterOf(Session session) {
    return rowsIfAllowed(session, session.server().showBinlogStatus()).orElse(List.of()).stream()
        .map(status -> new Filter(status.text("Binlog_Do_DB"), status.text("Binlog_Ignore_DB")))
        .findFirst()
        .orElse(Filter.NONE);
  }

  private static boolean isReplica(Session session) {
    if (session.server().mariadb()) {
      // Its SHOW REPLICA STATUS would need one more privilege.
      return session.query("SHOW GLOBAL STATUS LIKE 'Slaves_running'").stream()
          .anyMatch(row -> row.number(1) > 0);
    }
    String show = session.server().version() < 80022 ? "SHOW SLAVE STATUS" : "SHOW REPLICA STATUS";
    return !rowsIfAllowed(session, show).orElse(List.of()).isEmpty();
  }

  /** The server joins the names with commas, which a name may hold too. */
  private static boolean lists(String names, String database, boolean anyCase) {
    String all = "," + names + ",";
    String one = "," + database + ",";
    return anyCase
        ? all.toLowerCase(Locale.ROOT).contains(one.toLowerCase(Locale.ROOT))
        : all.contains(one);
  }

  static Optional<List<Row>> rowsIfAllowed(Session session, String sql) {
    try {
      return Optional.of(session.query(sql));
    } catch (LaketailException e) {
      if (Failures.DENIED.contains(Failures.code(e))) {
        return Optional.empty();
      }
      throw e;
    }
  }

  static String howToSet(Server server) {
    return (server.mariadb() ? "Set it now and in the server's option file" : "Set it")
        + "; on Cloud SQL as a database flag, and on RDS in the parameter group.";
  }

  static String set(Server server, String assignment) {
    return (server.mariadb() ? "SET GLOBAL " : "SET PERSIST ") + assignment + ";";
  }
}
