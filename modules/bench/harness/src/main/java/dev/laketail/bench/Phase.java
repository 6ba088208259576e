package dev.laketail.bench;

import java.util.Locale;

/** The things that are timed. */
enum Phase {
  /** Copying the rows that the tables held at the start. */
  SNAPSHOT,
  /** Comparing silver with the source, after the snapshot. Only laketail has it. */
  VERIFY,
  /** Deriving silver and history again from the snapshot in bronze. Only laketail has it. */
  REBUILD,
  /** Catching up with changes that were made while the contender was stopped. */
  CHANGES;

  boolean isMeasuredAgainstSnapshot() {
    return this == VERIFY || this == REBUILD;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
