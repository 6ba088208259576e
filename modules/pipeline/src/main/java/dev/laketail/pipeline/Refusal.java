package dev.laketail.pipeline;

import dev.laketail.core.Problem;
import dev.laketail.core.TableName;

/** A table's settings do not fit it. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient Problem problem;

  /** The cause is a sentence about the table, without its subject. */
  Refusal(TableName table, String cause, String remedy) {
    super(table + " " + cause);
    this.problem = Problem.error(table, table + " " + cause, remedy);
  }

  Problem problem() {
    return problem;
  }
}
