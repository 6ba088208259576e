package dev.laketail.mysql.binlog;

import org.jspecify.annotations.Nullable;

/** Tells a binlog that can never be read past some place from a failure that passes. */
public final class Damage {
  private static final int TRIES = 3;

  private @Nullable Place place;
  private int failures;

  synchronized void noteAt(Place failed) {
    failures = failed.equals(place) ? failures + 1 : 1;
    place = failed;
  }

  /** The place means nothing in a log that is taken up afresh. */
  public synchronized void forget() {
    place = null;
    failures = 0;
  }

  synchronized @Nullable Place lasting() {
    return failures >= TRIES ? place : null;
  }
}
