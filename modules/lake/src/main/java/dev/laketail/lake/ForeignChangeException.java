package dev.laketail.lake;

/** Another engine has rewritten, rolled back or dropped a table, so row positions are stale. */
public final class ForeignChangeException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  ForeignChangeException(String table) {
    super(table + " was changed by another program");
  }
}
