package dev.laketail.mysql.client;

import static dev.laketail.core.LaketailException.Kind.FAILURE;
import static dev.laketail.core.LaketailException.Kind.SETUP;
import static dev.laketail.core.LaketailException.Kind.SOURCE_UNAVAILABLE;

import com.github.shyiko.mysql.binlog.network.AuthenticationException;
import com.github.shyiko.mysql.binlog.network.ServerException;
import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.util.Set;

/** Turns the network's and the server's errors into a kind and a message with the next step. */
public final class Failures {
  /** Access denied to a database, the server, a table, a column or an operation. */
  static final Set<Integer> DENIED = Set.of(1044, 1045, 1142, 1143, 1227);

  private record Advice(Kind kind, String nextStep) {}

  private Failures() {}

  /** Returns the server's error number, or 0 if the failure is not the server's answer. */
  public static int code(LaketailException e) {
    return e.getCause() instanceof ServerException answer ? answer.getErrorCode() : 0;
  }

  /** Whether a table or its database is missing, or this user may not use it so. */
  public static boolean isOutOfReach(LaketailException e) {
    return Set.of(1044, 1049, 1142, 1143, 1146).contains(code(e));
  }

  public static boolean isLockTimeout(LaketailException e) {
    return code(e) == 1205;
  }

  static String server(ConnectionSettings settings) {
    return "The server at " + settings.address();
  }

  static LaketailException refused(int code, String message, ConnectionSettings settings) {
    Advice advice = advice(code);
    // Any other error may quote a value of a row, or a statement that holds one.
    boolean quotesOnlyNames =
        advice.kind() != FAILURE || code == 1054 || code == 1146 || code == 1236;
    String said =
        (quotesOnlyNames ? message : message.replaceFirst("(?s)['\"].*", "..."))
            .replaceFirst("(?<!\\.)\\.$", "");
    return new LaketailException(
        advice.kind(),
        "%s answered: %s (error %d). %s".formatted(server(settings), said, code, advice.nextStep()),
        new ServerException(said, code, ""));
  }

  static LaketailException connecting(IOException e, ConnectionSettings settings) {
    if (e instanceof UnknownHostException
        || e instanceof ConnectException
        || e instanceof SocketTimeoutException) {
      String cause =
          e instanceof UnknownHostException
              ? "the host name is unknown"
              : e instanceof ConnectException
                  ? "the connection was refused"
                  : "no MySQL server answered in time";
      return new LaketailException(
          SOURCE_UNAVAILABLE,
          "%s cannot be reached: %s. Check the host and port, and that the server is running and accepts TCP connections."
              .formatted(server(settings), cause),
          e);
    }
    if (e instanceof AuthenticationException) {
      return new LaketailException(
          SETUP,
          "Logging in to %s failed: %s. Use an account with caching_sha2_password or mysql_native_password."
              .formatted(settings.address(), e.getMessage()),
          e);
    }
    // A handshake that the network cut short is not among these, and is tried again.
    for (Throwable cause = e; cause != null; cause = cause.getCause()) {
      if (cause instanceof GeneralSecurityException
          || String.valueOf(cause.getMessage()).contains("fatal alert")) {
        return new LaketailException(
            SETUP,
            "TLS to %s failed: %s. Check ssl-mode, ssl-ca, ssl-cert and ssl-key in the URL."
                .formatted(settings.address(), said(cause)),
            e);
      }
    }
    return broken(e, settings);
  }

  static LaketailException broken(IOException e, ConnectionSettings settings) {
    return new LaketailException(
        SOURCE_UNAVAILABLE,
        "The connection to %s failed: %s. Check the server and the network."
            .formatted(settings.address(), said(e)),
        e);
  }

  private static String said(Throwable e) {
    return e instanceof SocketTimeoutException
        ? "the server was silent for too long"
        : String.valueOf(e.getMessage()).replaceFirst("\\.$", "");
  }

  private static Advice advice(int code) {
    return switch (code) {
      case 1045, 1698 ->
          new Advice(
              SETUP,
              "Give the right password in the URL or in MYSQL_PWD, and check that the account may connect from this host with this ssl-mode.");
      case 1044 ->
          new Advice(
              SETUP, "Correct the database's name, or grant the account SELECT on its tables.");
      case 1049 -> new Advice(SETUP, "Correct the name at the end of the URL.");
      case 1129 -> new Advice(SETUP, "Empty the server's host cache.");
      case 1130 -> new Advice(SETUP, "Create an account for this host.");
      case 1142, 1143, 1227 -> new Advice(SETUP, "Run `laketail check` for the fix.");
      case 1251, 1524 ->
          new Advice(SETUP, "Use an account with caching_sha2_password or mysql_native_password.");
      case 1820, 1862 -> new Advice(SETUP, "Give the account a new password.");
      case 3118, 3955, 4151 -> new Advice(SETUP, "Unlock the account.");
      case 3159 -> new Advice(SETUP, "Set ssl-mode to required or stricter.");
      case 1040, 1203, 1226 ->
          new Advice(
              SOURCE_UNAVAILABLE,
              "Close a connection, or raise max_connections or the account's limits.");
      case 1205, 1213, 1412 ->
          new Advice(
              SOURCE_UNAVAILABLE, "Another session holds a lock; SHOW PROCESSLIST shows which.");
      // Shutdown, a kill, a timeout, the network, a lack of memory or threads, or offline mode.
      case 1037,
          1041,
          1043,
          1047,
          1053,
          1080,
          1135,
          1152,
          1154,
          1155,
          1156,
          1157,
          1158,
          1159,
          1160,
          1161,
          1184,
          1317,
          1461,
          1927,
          1969,
          3024,
          3032,
          3169,
          4031 ->
          new Advice(SOURCE_UNAVAILABLE, "See the server's log.");
      default -> new Advice(FAILURE, "See the server's log.");
    };
  }
}
