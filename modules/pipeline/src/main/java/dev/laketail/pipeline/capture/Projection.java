package dev.laketail.pipeline.capture;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.pipeline.schema.Column;
import dev.laketail.pipeline.schema.LakeColumn;
import dev.laketail.pipeline.schema.Layout;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a source's rows into bronze's. Every row passes here before it is stored anywhere, and so
 * no excluded or unhashed value is. Each thread needs its own.
 */
final class Projection {
  private static final int RETIRED = -1;
  private static final int UNLOGGED = -2;

  private final List<LakeColumn> slots;
  private final int[] sources;
  private final int[] offsets;
  private final @Nullable ColumnHasher hasher;
  private final boolean changesNothing;
  private final RowBuilder builder = new RowBuilder();

  Projection(List<SourceColumn> incoming, Layout layout, @Nullable String hashKey) {
    this.slots = List.copyOf(layout.slots());
    this.sources = new int[slots.size()];
    Arrays.fill(sources, RETIRED);
    for (Column column : layout.read()) {
      int source = incoming.indexOf(column.source());
      sources[column.slot()] = source < 0 ? UNLOGGED : source;
    }
    this.offsets = new int[incoming.size()];
    boolean hashes = layout.read().stream().anyMatch(Column::hashed);
    this.hasher = hashes ? new ColumnHasher(Objects.requireNonNull(hashKey)) : null;
    this.changesNothing =
        !hashes
            && sources.length == incoming.size()
            && IntStream.range(0, sources.length).allMatch(i -> sources[i] == i);
  }

  byte[] apply(byte[] row) {
    if (changesNothing) {
      return row;
    }
    for (int i = 1; i < offsets.length; i++) {
      offsets[i] = Cells.next(row, offsets[i - 1]);
    }
    for (int i = 0; i < sources.length; i++) {
      if (sources[i] == RETIRED) {
        builder.addNull();
      } else if (sources[i] == UNLOGGED) {
        builder.addUnsent();
      } else {
        add(slots.get(i), row, offsets[sources[i]]);
      }
    }
    return builder.build();
  }

  private void add(LakeColumn slot, byte[] row, int at) {
    if (hasher != null && slot.hashed() && (Cells.isValue(row, at) || Cells.isRaw(row, at))) {
      builder.addString(hasher.hash(slot.source().type(), row, at));
    } else {
      builder.addCell(row, at);
    }
  }
}
