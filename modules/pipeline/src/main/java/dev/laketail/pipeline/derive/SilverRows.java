package dev.laketail.pipeline.derive;

import dev.laketail.core.ValueType;
import dev.laketail.core.Values;
import dev.laketail.lake.LiveFile;
import dev.laketail.lake.TableFiles;
import dev.laketail.lake.parquet.RowReader;
import dev.laketail.pipeline.schema.Registry.Shown;
import dev.laketail.pipeline.store.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.parquet.column.ColumnDescriptor;

/**
 * One snapshot of silver, as its files have it.
 *
 * @param progress what it is meant to hold
 */
public record SilverRows(
    DeriveRules rules, DeriveProgress progress, TableFiles table, List<LiveFile> files) {

  /** Those that the source still has too. */
  public List<Shown> columns() {
    return rules.shown().stream().filter(column -> column.droppedAt() == null).toList();
  }

  /** Returns the rows that are not deleted. */
  public RowSet rows() {
    TableFiles ours = table.withSchema(rules.silverSchema());
    List<List<ColumnDescriptor>> parts =
        List.of(
            ours.fileSchema(columns().stream().map(column -> column.column().name()).toList())
                .getColumns(),
            rules.softDeletes() ? ours.fileSchema(List.of("_deleted")).getColumns() : List.of());
    List<Consumer<Consumer<byte[]>>> readers = new ArrayList<>();
    for (LiveFile each : files) {
      readers.add(
          visitor -> {
            byte[][] read = new byte[2][];
            try (RowReader reader = ours.read(each.file(), parts)) {
              for (int position = 0; reader.next(read); position++) {
                boolean deleted =
                    rules.softDeletes()
                        && Boolean.TRUE.equals(Values.of(ValueType.BOOLEAN, read[1], 0));
                if (!deleted && !each.dead().contains(position)) {
                  visitor.accept(read[0]);
                }
              }
            }
          });
    }
    return new RowSet(readers);
  }

  /** Returns the rows of some stores as silver would show them. */
  RowSet asShown(List<KeyStore> stores, Predicate<RowState> wanted) {
    List<Consumer<Consumer<byte[]>>> readers = new ArrayList<>();
    for (KeyStore store : stores) {
      readers.add(
          visitor -> {
            Picker picker = new Picker(columns().stream().map(Shown::slot).toList());
            RowState.forEachRow(
                store,
                state -> {
                  if (wanted.test(state)) {
                    visitor.accept(picker.pick(state.row, any -> false, true));
                  }
                });
          });
    }
    return new RowSet(readers);
  }
}
