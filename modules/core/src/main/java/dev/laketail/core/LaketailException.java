package dev.laketail.core;

import org.jspecify.annotations.Nullable;

/** A failure whose message names the cause and the next step, and holds no secret or row data. */
public final class LaketailException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Decides whether the work is tried again, and the exit status if it is not. */
  public enum Kind {
    /** The settings, the source or the lake are not as they must be; a person has to act. */
    SETUP,
    /** The source cannot be reached or is busy; the same call may succeed later. */
    SOURCE_UNAVAILABLE,
    /** A table's rows moved since its copy was planned; it needs a new plan. */
    COPY_OUTDATED,
    /** One table cannot go on, and the others can. */
    TABLE,
    /** Another process has written to the lake. */
    FENCED,
    /** Anything else that ends a run. */
    FAILURE
  }

  private final Kind kind;

  public LaketailException(Kind kind, String message) {
    this(kind, message, null);
  }

  public LaketailException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
