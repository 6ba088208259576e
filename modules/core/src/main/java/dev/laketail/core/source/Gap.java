package dev.laketail.core.source;

/**
 * Something happened to a table that the log does not tell as changes, so it must be read again.
 *
 * @param reason a sentence that names the cause
 */
public record Gap(Kind kind, String reason) {

  /** What a repair needs first, and how far it may be trusted with deleting rows. */
  public enum Kind {
    /** The cause is known, such as a dropped partition, and the log goes on. */
    UNLOGGED,
    /** The cause is known, such as a dropped table, and the log is of no use until it rejoins. */
    DETACHED,
    /** Nobody knows what happened, as in a purged log. The table has to rejoin. */
    LOST,
    /** This is another database, or an earlier state of it. A person must accept that first. */
    FOREIGN,
    /** Nobody knows what happened, and the log goes on. */
    SUSPECTED;

    public boolean detaches() {
      return this == DETACHED || this == LOST || this == FOREIGN;
    }

    public boolean isExplained() {
      return this == UNLOGGED || this == DETACHED;
    }
  }
}
