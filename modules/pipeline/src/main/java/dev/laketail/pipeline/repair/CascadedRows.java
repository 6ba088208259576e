package dev.laketail.pipeline.repair;

import dev.laketail.core.Cells;
import dev.laketail.core.ValueType;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.pipeline.derive.Picker;
import dev.laketail.pipeline.schema.Column;
import dev.laketail.pipeline.schema.Layout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the lake's rows that have some values in the columns of a foreign key. */
final class CascadedRows implements Predicate<byte[]> {
  private record Wanted(Picker picker, List<SourceColumn> columns, Set<List<Object>> values) {}

  private final List<Wanted> wanted = new ArrayList<>();

  private CascadedRows() {}

  /** Returns null if the lake cannot tell those rows. */
  static @Nullable CascadedRows of(Map<List<SourceColumn>, List<byte[]>> values, Layout layout) {
    CascadedRows rows = new CascadedRows();
    for (Map.Entry<List<SourceColumn>, List<byte[]>> each : values.entrySet()) {
      List<Integer> slots = new ArrayList<>();
      for (SourceColumn name : each.getKey()) {
        Column column = layout.find(name.name());
        if (column == null
            || !column.isLive()
            || column.isProtected()
            || !column.source().equals(name)) {
          return null;
        }
        slots.add(column.slot());
      }
      Set<List<Object>> folded = new HashSet<>();
      for (byte[] row : each.getValue()) {
        List<Object> value = fold(row, each.getKey());
        if (value == null) {
          return null;
        }
        folded.add(value);
      }
      rows.wanted.add(new Wanted(new Picker(slots), each.getKey(), folded));
    }
    return rows;
  }

  @Override
  public boolean test(byte[] row) {
    for (Wanted each : wanted) {
      List<Object> value = fold(each.picker().pick(row), each.columns());
      if (value == null || each.values().contains(value)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Makes values equal that a collation may take for equal. Returns null for text beyond plain
   * ASCII, of which only the source knows.
   */
  private static @Nullable List<Object> fold(byte[] row, List<SourceColumn> columns) {
    List<Object> cells = new ArrayList<>(columns.size());
    for (int i = 0, at = 0; i < columns.size(); i++, at = Cells.next(row, at)) {
      if (columns.get(i).type().equals(ValueType.STRING) && Cells.isValue(row, at)) {
        String text = Cells.stringValue(row, at);
        if (text.chars().anyMatch(c -> c < ' ' || c > '~')) {
          return null;
        }
        cells.add(text.stripTrailing().toLowerCase(Locale.ROOT));
      } else {
        cells.add(ByteBuffer.wrap(row, at, Cells.next(row, at) - at));
      }
    }
    return cells;
  }
}
