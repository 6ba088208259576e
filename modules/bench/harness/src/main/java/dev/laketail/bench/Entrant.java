package dev.laketail.bench;

import java.util.Locale;

/** The contenders' names. */
enum Entrant {
  LAKETAIL,
  FLINK,
  DEBEZIUM;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
