package dev.laketail.pipeline.bronze;

import dev.laketail.core.Cells;
import dev.laketail.core.Change;
import dev.laketail.core.RowBuilder;
import dev.laketail.pipeline.schema.LakeColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What Parquet cannot say of a cell, as a row of three lists: {@code _unsent}, and the keys and
 * values of {@code _raw}.
 */
final class CellNotes {
  static final int CELLS = 3;

  private static final byte[] NONE = new RowBuilder().addNull().addNull().addNull().build();
  private static final String OF_BEFORE = BronzeLayout.BEFORE + ".";

  private final List<LakeColumn> columns;
  private final RowBuilder unsent = new RowBuilder();
  private final RowBuilder rawNames = new RowBuilder();
  private final RowBuilder rawTexts = new RowBuilder();
  private final RowBuilder row = new RowBuilder();
  private long rawValues;

  CellNotes(List<LakeColumn> columns) {
    this.columns = columns;
  }

  /** Counts those of new rows only, as an old row's were counted when it was new. */
  long rawValues() {
    return rawValues;
  }

  /** Returns the same array for every change that needs no notes. */
  byte[] of(Change change) {
    byte[] before = change.before();
    byte[] after = change.after();
    boolean noted = after != null && collect(after, "", true);
    if (before != null) {
      noted |= after == null && collect(before, "", false);
      noted |= collect(before, OF_BEFORE, false);
    }
    if (!noted) {
      return NONE;
    }
    for (RowBuilder list : List.of(unsent, rawNames, rawTexts)) {
      byte[] elements = list.build();
      if (elements.length == 0) {
        row.addNull();
      } else {
        row.addBytes(elements);
      }
    }
    return row.build();
  }

  /** Puts back into a row as read from Parquet what the notes say of it. */
  byte[] restore(byte[] stored, byte[] notes, boolean isBefore) {
    if (notes.length == NONE.length) {
      return stored;
    }
    Map<String, Integer> unsentNames = isBefore ? Map.of() : pairs(notes, 0, 0);
    Map<String, Integer> texts = pairs(notes, Cells.offsetOf(notes, 1), Cells.offsetOf(notes, 2));
    int at = 0;
    for (LakeColumn column : columns) {
      Integer text = texts.get(isBefore ? OF_BEFORE + column.name() : column.name());
      if (unsentNames.containsKey(column.name())) {
        row.addUnsent();
      } else if (text != null) {
        row.startRaw().addCell(stored, at).addCell(notes, text);
      } else {
        row.addCell(stored, at);
      }
      at = Cells.next(stored, at);
    }
    return row.build();
  }

  private boolean collect(byte[] cells, String prefix, boolean isNew) {
    boolean noted = false;
    for (int at = 0, column = 0; at < cells.length; at = Cells.next(cells, at), column++) {
      if (Cells.isRaw(cells, at)) {
        rawNames.addString(prefix + columns.get(column).name());
        rawTexts.addCell(cells, Cells.rawText(cells, at));
        rawValues += isNew ? 1 : 0;
        noted = true;
      } else if (isNew && Cells.isUnsent(cells, at)) {
        unsent.addString(columns.get(column).name());
        noted = true;
      }
    }
    return noted;
  }

  /** Maps each text of one list to the cell at the same place in another. */
  private static Map<String, Integer> pairs(byte[] notes, int names, int values) {
    Map<String, Integer> pairs = new HashMap<>();
    if (Cells.isValue(notes, names)) {
      int value = Cells.valueStart(notes, values);
      int end = Cells.next(notes, names);
      for (int at = Cells.valueStart(notes, names); at < end; at = Cells.next(notes, at)) {
        pairs.put(Cells.stringValue(notes, at), value);
        value = Cells.next(notes, value);
      }
    }
    return pairs;
  }
}
