package dev.laketail.lake.parquet;

import dev.laketail.core.Cells;
import java.util.Arrays;
import org.apache.parquet.column.ColumnDescriptor;

/** One column of some rows as Parquet sees it: levels, and the cells that hold a value. */
final class LeafValues {
  int[] definitions = new int[0];
  int[] repetitions = new int[0];
  int levelCount;

  /** Value {@code i} is the cell at {@code cells[i]} of row {@code rowNumbers[i]}. */
  int[] rowNumbers = new int[0];

  int[] cells = new int[0];
  int count;

  /** The definition level of a NULL cell: above zero where the row is a struct that can be NULL. */
  static int nullLevel(ColumnDescriptor leaf) {
    int ownDepth = leaf.getMaxRepetitionLevel() > 0 ? 3 : 1;
    return leaf.getPath().length - ownDepth;
  }

  /** Takes the cell at each row's cursor and moves the cursor on. Missing cells are NULL. */
  void collect(ColumnDescriptor leaf, byte[][] rows, int rowCount, int[] cursors) {
    levelCount = 0;
    count = 0;
    reserve(rowCount);
    int nullLevel = nullLevel(leaf);
    int valueLevel = leaf.getMaxDefinitionLevel();
    boolean list = leaf.getMaxRepetitionLevel() > 0;
    for (int i = 0; i < rowCount; i++) {
      byte[] row = rows[i];
      if (row == null || cursors[i] == row.length) {
        addLevel(row == null ? 0 : nullLevel, 0);
        continue;
      }
      int cell = Cells.stored(row, cursors[i]);
      cursors[i] = Cells.next(row, cursors[i]);
      if (!Cells.isValue(row, cell)) {
        addLevel(nullLevel, 0);
      } else if (list) {
        addElements(i, row, cell, nullLevel + 1, valueLevel);
        reserve(levelCount + rowCount - i);
      } else {
        addLevel(valueLevel, 0);
        addValue(i, cell);
      }
    }
  }

  private void addElements(int rowNumber, byte[] row, int list, int emptyLevel, int valueLevel) {
    int start = Cells.valueStart(row, list);
    int end = Cells.next(row, list);
    if (start == end) {
      addLevel(emptyLevel, 0);
    }
    for (int at = start; at < end; at = Cells.next(row, at)) {
      reserve(levelCount + 1);
      boolean present = Cells.isValue(row, at);
      addLevel(present ? valueLevel : valueLevel - 1, at == start ? 0 : 1);
      if (present) {
        addValue(rowNumber, at);
      }
    }
  }

  private void addLevel(int definition, int repetition) {
    definitions[levelCount] = definition;
    repetitions[levelCount++] = repetition;
  }

  private void addValue(int rowNumber, int cell) {
    rowNumbers[count] = rowNumber;
    cells[count++] = cell;
  }

  private void reserve(int levels) {
    if (levels > definitions.length) {
      int capacity = Math.max(levels, definitions.length + definitions.length / 2);
      definitions = Arrays.copyOf(definitions, capacity);
      repetitions = Arrays.copyOf(repetitions, capacity);
      rowNumbers = Arrays.copyOf(rowNumbers, capacity);
      cells = Arrays.copyOf(cells, capacity);
    }
  }
}
