package dev.laketail.pipeline.derive;

import dev.laketail.lake.LiveFile;
import dev.laketail.lake.Partition;
import dev.laketail.lake.TableFiles;
import dev.laketail.lake.parquet.RowReader;
import dev.laketail.pipeline.support.RunControl;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;

/** Reads the committed rows of silver or history, each with its locator. */
record LayerScan(TableFiles table, List<LiveFile> files, FileNumbers numbers, RunControl control) {

  interface Visitor {
    void visit(byte[] cells, byte[] ownCells, long locator);
  }

  void forEach(List<String> columns, List<String> ownColumns, Visitor visitor) {
    List<List<ColumnDescriptor>> parts =
        List.of(table.fileSchema(columns).getColumns(), table.fileSchema(ownColumns).getColumns());
    byte[][] read = new byte[2][];
    for (LiveFile each : files) {
      control.cancelIfStopping();
      int number =
          numbers.add(table, each.file().location(), Partition.copyOf(each.file().partition()));
      try (RowReader reader = table.read(each.file(), parts)) {
        for (int position = 0; reader.next(read); position++) {
          if (!each.dead().contains(position)) {
            visitor.visit(read[0], read[1], Layer.locator(number, position));
          }
        }
      }
    }
  }
}
