package dev.laketail.postgres;

import static dev.laketail.core.LaketailException.Kind.FAILURE;
import static dev.laketail.core.LaketailException.Kind.SETUP;
import static dev.laketail.core.LaketailException.Kind.SOURCE_UNAVAILABLE;
import static dev.laketail.core.LaketailException.Kind.TABLE;

import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import java.io.FileNotFoundException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.util.Objects;
import org.postgresql.util.PSQLException;

/** Turns the driver's and the server's errors into a kind and a message with the next step. */
final class Failures {
  static final String LOCK_TIMEOUT = "55P03";
  static final String DEADLOCK = "40P01";
  static final String NO_PRIVILEGE = "42501";
  static final String NO_SUCH_OBJECT = "42704";
  static final String NO_SUCH_TABLE = "42P01";

  private Failures() {}

  static String state(SQLException e) {
    return Objects.requireNonNullElse(e.getSQLState(), "XX000");
  }

  static LaketailException connecting(SQLException e, ConnectionSettings settings) {
    String server = "PostgreSQL at " + settings.address();
    String said = said(e);
    if (state(e).equals("28P01") || said.contains("no password was provided")) {
      return new LaketailException(
          SETUP,
          "%s needs the right password for the role %s. Give it in the URL, in PGPASSWORD or in ~/.pgpass."
              .formatted(server, settings.user()),
          e);
    }
    if (state(e).equals("3D000")) {
      return new LaketailException(
          SETUP,
          "%s has no database named %s. Correct the name at the end of the URL."
              .formatted(server, settings.database()),
          e);
    }
    if (state(e).startsWith("28")) {
      return new LaketailException(
          SETUP,
          "%s refused the role %s: %s. Check that the role exists and may log in, and that pg_hba.conf admits it from this host with this sslmode."
              .formatted(server, settings.user(), said),
          e);
    }
    if (causedBy(e, UnknownHostException.class) || causedBy(e, ConnectException.class)) {
      return new LaketailException(
          SOURCE_UNAVAILABLE,
          "%s cannot be reached: %s. Check the host and port, and that the server is running and accepts TCP connections."
              .formatted(
                  server,
                  causedBy(e, ConnectException.class)
                      ? "the connection was refused"
                      : "the host name is unknown"),
          e);
    }
    if (isTlsSetup(e, said)) {
      return new LaketailException(
          SETUP,
          "TLS to %s failed: %s. Check sslmode, sslrootcert, sslcert and sslkey in the URL."
              .formatted(server, said),
          e);
    }
    if (state(e).matches("08004|08P01|22...|42704|42601")) {
      return new LaketailException(
          SETUP,
          "Cannot connect to %s: %s. Check the URL and its parameters.".formatted(server, said),
          e);
    }
    return of(e, settings);
  }

  static LaketailException of(SQLException e, ConnectionSettings settings) {
    String state = state(e);
    String cause = "PostgreSQL at " + settings.address();
    if (state.startsWith("22")) {
      return new LaketailException(
          FAILURE,
          cause
              + " cannot send a value (SQLSTATE "
              + state
              + "), such as a character that UTF-8 lacks. The server's log shows it.");
    }
    if (state.startsWith("08") || state.startsWith("57P")) {
      return new LaketailException(
          SOURCE_UNAVAILABLE,
          "The connection to %s failed: %s. Check the server and the network."
              .formatted(cause, said(e)),
          e);
    }
    cause += " answered: " + said(e) + ". ";
    String retry =
        switch (state) {
          case LOCK_TIMEOUT -> "Another session holds a lock; pg_locks shows which.";
          case "55006" -> "Stop the other process that reads this lake's slot.";
          case "53300" -> "Close a connection, or raise max_connections or max_wal_senders.";
          case "53400" -> "Drop an unused replication slot, or raise max_replication_slots.";
          default -> state.matches("(40|53|57|58)...") ? "See the server's log." : null;
        };
    if (retry != null) {
      return new LaketailException(SOURCE_UNAVAILABLE, cause + retry, e);
    }
    boolean setup = state.matches(NO_PRIVILEGE + "|25006|55000");
    return new LaketailException(
        setup ? SETUP : FAILURE,
        cause + (setup ? "Run `laketail check` for the fix." : "See the server's log."),
        e);
  }

  /** Like {@link #of}, for a read whose failure may concern only its table. */
  static LaketailException reading(TableName table, SQLException e, ConnectionSettings settings) {
    String state = state(e);
    // The server's words about a bad value quote that value.
    if (state.startsWith("22")) {
      return new LaketailException(
          TABLE,
          "%s holds a value that PostgreSQL cannot send (SQLSTATE %s), such as text that is not valid in the database's encoding. The server's log shows it; correct the value."
              .formatted(table, state));
    }
    if (state.matches("(42|3F|54)...|XX00[12]")) {
      return new LaketailException(
          TABLE,
          "%s cannot be read: %s. Run `laketail check` for the fix.".formatted(table, said(e)),
          e);
    }
    return of(e, settings);
  }

  /** Returns the main message alone, since a detail or context can hold row values. */
  static String said(SQLException e) {
    String message =
        e instanceof PSQLException driver && driver.getServerErrorMessage() != null
            ? driver.getServerErrorMessage().getMessage()
            : e.getMessage();
    return String.valueOf(message).replaceFirst("\\.$", "");
  }

  /** A handshake that the network cut short is not among these, and is tried again. */
  private static boolean isTlsSetup(SQLException e, String said) {
    return causedBy(e, GeneralSecurityException.class)
        || causedBy(e, FileNotFoundException.class)
        || causedBy(e, FileSystemException.class)
        || said.matches(
            "(?s).*(not support SSL|could not be verified|fatal alert|SSL (key|root|cert)).*");
  }

  private static boolean causedBy(Throwable failure, Class<? extends Throwable> type) {
    return type.isInstance(failure)
        || (failure.getCause() != null && causedBy(failure.getCause(), type));
  }
}
