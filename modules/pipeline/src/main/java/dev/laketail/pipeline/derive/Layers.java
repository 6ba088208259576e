package dev.laketail.pipeline.derive;

import dev.laketail.core.RowBuilder;
import dev.laketail.lake.FileSet;
import dev.laketail.lake.Partition;
import dev.laketail.lake.Partitioning;
import dev.laketail.lake.TableFiles;
import dev.laketail.lake.parquet.ColumnChunk;
import dev.laketail.pipeline.bronze.BronzeWriter;
import dev.laketail.pipeline.bronze.LakeColumn;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Writes rows to silver and history, encoding once what goes into both. Thread-safe. */
final class Layers {
  private static final byte[] READ = BronzeWriter.origin(true).getBytes(StandardCharsets.UTF_8);
  private static final byte[] LOGGED = BronzeWriter.origin(false).getBytes(StandardCharsets.UTF_8);

  private final Layer silver;
  private final @Nullable Layer history;
  private final Partitioning partitioning;
  private final boolean softDeletes;

  /** The files of one step. */
  record Files(FileSet silver, FileSet history) {}

  Layers(
      DeriveRules rules,
      TableFiles silver,
      @Nullable TableFiles history,
      FileNumbers numbers,
      Workshop workshop) {
    int count = rules.columns().size();
    this.silver = new Layer(silver, names(rules.silverSchema()), count, numbers, workshop);
    this.history =
        history == null
            ? null
            : new Layer(history, names(rules.historySchema()), count, numbers, workshop);
    this.partitioning =
        new Partitioning(silver.spec(), rules.columns().stream().map(LakeColumn::type).toList());
    this.softDeletes = rules.softDeletes();
  }

  /** Writes rows that were read together, and notes in each state where it went. */
  void writeSnapshot(List<RowState> states, @Nullable List<ColumnChunk> encoded) {
    if (encoded == null || partitioning.isPartitioned()) {
      writeCurrent(states, true);
    } else {
      writeCurrent(Partition.NONE, states, encoded, true);
    }
  }

  /** Writes the rows that are still unwritten, and notes in each state where it went. */
  void writeChanged(Collection<RowState> states) {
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

  void writeClosed(List<Version> closed) {
    Layer layer = history;
    if (layer != null) {
      RowBuilder builder = new RowBuilder();
      byPartition(closed, Version::row)
          .forEach(
              (partition, versions) ->
                  layer.append(
                      new Layer.Rows(partition, rows(versions, Version::row), null),
                      rows(versions, version -> historyCells(version, builder))));
    }
  }

  void closeFiles() {
    silver.closeFiles();
    if (history != null) {
      history.closeFiles();
    }
  }

  Files finish(DeadRows dead) {
    return new Files(
        silver.finish(dead.inSilver()),
        history == null ? FileSet.NONE : history.finish(dead.inHistory()));
  }

  void discard() {
    silver.discard();
    if (history != null) {
      history.discard();
    }
  }

  private void writeCurrent(List<RowState> states, boolean withHistory) {
    byPartition(states, state -> state.row)
        .forEach((partition, group) -> writeCurrent(partition, group, null, withHistory));
  }

  private void writeCurrent(
      Partition partition,
      List<RowState> states,
      @Nullable List<ColumnChunk> encoded,
      boolean withHistory) {
    Layer.Rows rows = new Layer.Rows(partition, rows(states, state -> state.row), encoded);
    RowBuilder builder = new RowBuilder();
    long silverAt = silver.append(rows, ownCells(states, state -> silverCells(state, builder)));
    for (RowState state : states) {
      state.silverAt = silverAt++;
    }
    if (withHistory && history != null) {
      byte[][] cells =
          ownCells(states, state -> historyCells(state.version(Version.OPEN), builder));
      long historyAt = history.append(rows, cells);
      for (RowState state : states) {
        state.historyAt = historyAt++;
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
    return cells.addLong(version.order()).addBytes(version.wasRead() ? READ : LOGGED).build();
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

  private <T> Map<Partition, List<T>> byPartition(List<T> items, Function<T, byte[]> row) {
    if (!partitioning.isPartitioned()) {
      return items.isEmpty() ? Map.of() : Map.of(Partition.NONE, items);
    }
    Map<Partition, List<T>> groups = new LinkedHashMap<>();
    for (T item : items) {
      groups.computeIfAbsent(partitioning.of(row.apply(item)), key -> new ArrayList<>()).add(item);
    }
    return groups;
  }

  private static List<String> names(Schema schema) {
    return schema.columns().stream().map(Types.NestedField::name).toList();
  }
}
