package dev.laketail.core;

import org.jspecify.annotations.Nullable;

/**
 * Something that a check found.
 *
 * @param table the table that it concerns, or null for the source or the lake as a whole
 * @param message a sentence that names the cause
 * @param remedy a sentence that names the next step
 * @param sql the statements that fix it, ready to run, where there are any
 */
public record Problem(
    Severity severity,
    @Nullable TableName table,
    String message,
    String remedy,
    @Nullable String sql) {

  /** Whether work can go ahead. */
  public enum Severity {
    WARNING,
    ERROR
  }

  public static Problem error(@Nullable TableName table, String message, String remedy) {
    return new Problem(Severity.ERROR, table, message, remedy, null);
  }

  public static Problem warning(@Nullable TableName table, String message, String remedy) {
    return new Problem(Severity.WARNING, table, message, remedy, null);
  }

  public Problem withSql(String statements) {
    return new Problem(severity, table, message, remedy, statements);
  }

  public boolean blocks() {
    return severity == Severity.ERROR;
  }

  /** Returns cause, remedy and statements as one message. */
  public String describe() {
    return message + " " + remedy + (sql == null ? "" : "\n" + sql.indent(2).stripTrailing());
  }
}
