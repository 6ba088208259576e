package dev.laketail.pipeline.bronze;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laketail.core.Cells;
import dev.laketail.core.Change;
import dev.laketail.core.Op;
import dev.laketail.core.RowBuilder;
import dev.laketail.pipeline.schema.Place;
import java.util.Locale;

/** How a record came to be, and so a version of history. */
public enum Origin {
  LOG,
  SNAPSHOT,
  REPAIR;

  @SuppressWarnings("ImmutableEnumChecker") // It is only ever copied.
  private final byte[] text = name().toLowerCase(Locale.ROOT).getBytes(UTF_8);

  public static Origin of(Change change) {
    if (change.op() == Op.READ) {
      return SNAPSHOT;
    }
    boolean marker = change.op() == Op.GAP || change.op() == Op.SCHEMA;
    return !marker && Place.isInterjected(change.rowOrder()) ? REPAIR : LOG;
  }

  /** Reads a cell of {@code _origin}. */
  public static Origin of(byte[] row, int cell) {
    return valueOf(Cells.stringValue(row, cell).toUpperCase(Locale.ROOT));
  }

  public RowBuilder addTo(RowBuilder row) {
    return row.addBytes(text);
  }
}
