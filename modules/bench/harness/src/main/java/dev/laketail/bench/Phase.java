package dev.laketail.bench;

import java.util.Locale;

/** The two things that are timed. */
enum Phase {
  /** Copying the rows that the tables held at the start. */
  SNAPSHOT,
  /** Catching up with changes that were made while the contender was stopped. */
  CHANGES;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
