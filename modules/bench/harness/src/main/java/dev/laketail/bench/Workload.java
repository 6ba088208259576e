package dev.laketail.bench;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Objects;

/** A shape of data and changes: its full size, and the SQL file of the same name. */
enum Workload {
  ORDERS(5_000_000, 30_000),
  ONE_ROW(1_000_000, 1_000_000),
  HOT_KEYS(1_000_000, 10_000),
  TEXT_KEY(2_000_000, 10_000),
  UUID_KEY(2_000_000, 10_000),
  COMPOSITE_KEY(2_000_000, 10_000),
  WIDE(300_000, 2_000),
  LARGE_VALUES(20_000, 1_000),
  MANY_TABLES(600_000, 50_000),
  TPCB(1_000_000, 50_000),
  OLTP(1_000_000, 200_000);

  /** Enough to fill the tables of a fixed size, and to leave some rows for the rest. */
  private static final long FEWEST_ROWS = 300;

  private final long fullRows;
  private final long fullTransactions;

  Workload(long fullRows, long fullTransactions) {
    this.fullRows = fullRows;
    this.fullTransactions = fullTransactions;
  }

  long rows(double scale) {
    return Math.max(FEWEST_ROWS, Math.round(fullRows * scale));
  }

  long transactions(double scale) {
    // In tens, so that a mix spread over several transactions is complete.
    return 10 * Math.max(1, Math.round(fullTransactions * scale / 10));
  }

  /** Returns the statements that create the tables and the procedures that fill and change them. */
  String sql(String dialect) throws IOException {
    boolean variesOrders = this == ONE_ROW || this == HOT_KEYS;
    return (variesOrders ? ORDERS.sql(dialect) : resource(dialect + "/common"))
        + resource(dialect + "/" + this);
  }

  private static String resource(String name) throws IOException {
    try (InputStream file = Workload.class.getResourceAsStream(name + ".sql")) {
      return new String(Objects.requireNonNull(file, name).readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
