package dev.laketail.pipeline.derive;

import dev.laketail.core.RowBuilder;
import dev.laketail.lake.FileSet;
import dev.laketail.lake.Partition;
import dev.laketail.lake.Partitioning;
import dev.laketail.lake.TableFiles;
import dev.laketail.lake.parquet.ColumnChunk;
import dev.laketail.pipeline.schema.Place;
import dev.laketail.pipeline.schema.Registry.Shown;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Writes rows to silver and history, encoding once what goes into both. Thread-safe. */
final class Layers implements Output {
  private final Target silver;
  private final @Nullable Target history;
  private final boolean softDeletes;

  /** With a dropped column, the two tables have different rows. */
  private final boolean sharesRows;

  private final boolean takesBronzeColumns;

  /** The files of one step. */
  record Files(FileSet silver, FileSet history) {}

  /** A layer, with the columns that it shows. */
  private record Target(Layer layer, List<Shown> columns, Partitioning partitioning) {
    static Target of(
        TableFiles table,
        Schema schema,
        List<Shown> columns,
        FileNumbers numbers,
        Workshop workshop) {
      List<String> names = schema.columns().stream().map(Types.NestedField::name).toList();
      return new Target(
          new Layer(table, names, columns.size(), numbers, workshop),
          columns,
          new Partitioning(
              table.spec(), columns.stream().map(each -> each.column().type()).toList()));
    }

    Picker picker() {
      return new Picker(columns.stream().map(Shown::slot).toList());
    }

    Function<byte[], byte[]> view() {
      Picker picker = picker();
      return picker.picksStart() ? row -> row : picker::pick;
    }
  }

  Layers(
      DeriveRules rules,
      TableFiles silver,
      @Nullable TableFiles history,
      FileNumbers numbers,
      Workshop workshop) {
    this.silver = Target.of(silver, rules.silverSchema(), rules.inSilver(), numbers, workshop);
    this.history =
        history == null
            ? null
            : Target.of(history, rules.historySchema(), rules.shown(), numbers, workshop);
    this.softDeletes = rules.softDeletes();
    this.sharesRows = rules.shown().stream().allMatch(column -> column.droppedAt() == null);
    this.takesBronzeColumns = rules.showsEverySlot() && !this.silver.partitioning().isPartitioned();
  }

  @Override
  public void writeSnapshot(List<RowState> states, @Nullable List<ColumnChunk> encoded) {
    if (encoded == null || !takesBronzeColumns) {
      writeCurrent(states, true);
    } else {
      Layer.Rows rows = new Layer.Rows(Partition.NONE, rows(states, state -> state.row), encoded);
      appendToSilver(rows, states);
      appendToHistory(rows, states);
    }
  }

  @Override
  public void writeChanged(Collection<RowState> states) {
    List<RowState> inBoth = new ArrayList<>(states.size());
    List<RowState> inSilver = new ArrayList<>();
    for (RowState state : states) {
      if (state.silverAt == RowState.UNWRITTEN) {
        (state.historyAt == RowState.UNWRITTEN ? inBoth : inSilver).add(state);
      }
    }
    writeCurrent(inBoth, true);
    writeCurrent(inSilver, false);
  }

  @Override
  public void writeClosed(List<Version> closed) {
    Target target = history;
    if (target != null) {
      RowBuilder builder = new RowBuilder();
      byPartition(
          target,
          closed,
          target.view().compose(Version::row),
          (rows, versions) ->
              target
                  .layer()
                  .append(rows, rows(versions, version -> historyCells(version, builder))));
    }
  }

  void closeFiles() {
    silver.layer().closeFiles();
    if (history != null) {
      history.layer().closeFiles();
    }
  }

  Files finish(DeadRows dead) {
    return new Files(
        silver.layer().finish(dead.inSilver()),
        history == null ? FileSet.NONE : history.layer().finish(dead.inHistory()));
  }

  void discard() {
    silver.layer().discard();
    if (history != null) {
      history.layer().discard();
    }
  }

  private void writeCurrent(List<RowState> states, boolean withHistory) {
    byPartition(
        silver,
        states,
        silverView(),
        (rows, group) -> {
          appendToSilver(rows, group);
          if (withHistory && sharesRows) {
            appendToHistory(rows, group);
          }
        });
    if (withHistory && !sharesRows && history != null) {
      byPartition(
          history, states, history.view().compose(state -> state.row), this::appendToHistory);
    }
  }

  /** A dropped column that still waits reads NULL in the rows that have changed since. */
  private Function<RowState, byte[]> silverView() {
    if (silver.columns().stream().allMatch(column -> column.droppedAt() == null)) {
      return silver.view().compose(state -> state.row);
    }
    Picker picker = silver.picker();
    return state ->
        picker.pick(
            state.row,
            column -> {
              Place dropped = silver.columns().get(column).droppedAt();
              return dropped != null && dropped.isAtOrBefore(state.lastOrder, state.lastRowOrder);
            },
            false);
  }

  private void appendToSilver(Layer.Rows rows, List<RowState> states) {
    RowBuilder builder = new RowBuilder();
    long at = silver.layer().append(rows, ownCells(states, state -> silverCells(state, builder)));
    for (RowState state : states) {
      state.silverAt = at++;
    }
  }

  private void appendToHistory(Layer.Rows rows, List<RowState> states) {
    if (history != null) {
      RowBuilder builder = new RowBuilder();
      long at =
          history
              .layer()
              .append(
                  rows,
                  ownCells(states, state -> historyCells(state.version(Version.OPEN), builder)));
      for (RowState state : states) {
        state.historyAt = at++;
      }
    }
  }

  private byte[] silverCells(RowState state, RowBuilder cells) {
    cells.addLong(state.lastMicros).addLong(state.lastOrder);
    return (softDeletes ? cells.addBoolean(!state.live) : cells).build();
  }

  private static byte[] historyCells(Version version, RowBuilder cells) {
    boolean open = version.validTo() == Version.OPEN;
    cells.addLong(version.validFrom());
    (open ? cells.addNull() : cells.addLong(version.validTo())).addBoolean(open);
    return version.origin().addTo(cells.addLong(version.order())).build();
  }

  /** Neighbours with the same stamps share an array, which the encoder is quick with. */
  private static byte[][] ownCells(List<RowState> states, Function<RowState, byte[]> cells) {
    byte[][] rows = new byte[states.size()][];
    for (int i = 0; i < rows.length; i++) {
      RowState state = states.get(i);
      rows[i] = i > 0 && state.hasStampsOf(states.get(i - 1)) ? rows[i - 1] : cells.apply(state);
    }
    return rows;
  }

  private static <T> byte[][] rows(List<T> items, Function<T, byte[]> row) {
    byte[][] rows = new byte[items.size()][];
    Arrays.setAll(rows, i -> row.apply(items.get(i)));
    return rows;
  }

  private static <T> void byPartition(
      Target target,
      List<T> items,
      Function<T, byte[]> row,
      BiConsumer<Layer.Rows, List<T>> writer) {
    Map<Partition, List<T>> groups = new LinkedHashMap<>();
    if (target.partitioning().isPartitioned()) {
      for (T item : items) {
        groups
            .computeIfAbsent(target.partitioning().of(row.apply(item)), key -> new ArrayList<>())
            .add(item);
      }
    } else if (!items.isEmpty()) {
      groups.put(Partition.NONE, items);
    }
    groups.forEach(
        (partition, group) ->
            writer.accept(new Layer.Rows(partition, rows(group, row), null), group));
  }
}
