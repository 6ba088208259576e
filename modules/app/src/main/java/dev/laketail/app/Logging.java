package dev.laketail.app;

import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** Sends the log to the user. It goes through java.util.logging, which pgjdbc loads anyway. */
final class Logging extends Handler {
  /** A logger forgets its level once nothing refers to it. */
  private static final Logger OURS = Logger.getLogger("dev.laketail");

  private final Messages messages;
  private final boolean verbose;

  private Logging(Messages messages, boolean verbose) {
    this.messages = messages;
    this.verbose = verbose;
  }

  static void sendTo(Messages messages, boolean verbose) {
    LogManager.getLogManager().reset();
    Logger root = Logger.getLogger("");
    root.addHandler(new Logging(messages, verbose));
    // Never below INFO: there, drivers log URLs and values.
    root.setLevel(verbose ? Level.INFO : Level.OFF);
    OURS.setLevel(verbose ? Level.FINE : Level.INFO);
  }

  @Override
  public void publish(LogRecord record) {
    String message = new SimpleFormatter().formatMessage(record);
    if (!verbose) {
      boolean warning = record.getLevel().intValue() >= Level.WARNING.intValue();
      messages.say(warning ? "Warning: " + message : message);
      return;
    }
    Throwable thrown = record.getThrown();
    messages.say(
        "%s %s %s: %s\n%s"
            .formatted(
                record.getInstant(),
                record.getLevel(),
                record.getLoggerName(),
                message,
                thrown == null ? "" : FailureReport.stackTrace(thrown)));
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
