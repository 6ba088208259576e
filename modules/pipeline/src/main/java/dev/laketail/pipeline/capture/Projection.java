package dev.laketail.pipeline.capture;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.pipeline.bronze.LakeColumn;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a source's rows into bronze's. Every row passes here before it is stored anywhere, and so
 * no excluded or unhashed value is. Each thread needs its own.
 */
final class Projection {
  private final List<LakeColumn> columns;
  private final int[] sources;
  private final int[] offsets;
  private final @Nullable ColumnHasher hasher;
  private final boolean changesNothing;
  private final RowBuilder builder = new RowBuilder();

  Projection(List<SourceColumn> incoming, List<LakeColumn> columns, @Nullable String hashKey) {
    this.columns = columns;
    this.sources = columns.stream().mapToInt(column -> incoming.indexOf(column.source())).toArray();
    this.offsets = new int[incoming.size()];
    boolean hashes = columns.stream().anyMatch(LakeColumn::hashed);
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
      LakeColumn column = columns.get(i);
      if (sources[i] < 0) {
        builder.addNull();
        continue;
      }
      int at = offsets[sources[i]];
      if (hasher != null && column.hashed() && (Cells.isValue(row, at) || Cells.isRaw(row, at))) {
        builder.addString(hasher.hash(column.source().type(), row, at));
      } else {
        builder.addCell(row, at);
      }
    }
    return builder.build();
  }
}
