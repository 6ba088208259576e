package dev.laketail.pipeline;

import dev.laketail.core.Values;
import dev.laketail.lake.Lake;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** Reads tables with Iceberg's own reader, which shares no code with our writer. */
final class LakeRows {
  private LakeRows() {}

  static List<Record> of(Lake lake, String namespace, String table) {
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(lake.catalog().loadTable(TableIdentifier.of(namespace, table)))
            .build()) {
      List<Record> all = new ArrayList<>();
      rows.forEach(all::add);
      return all;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Long micros(Record row, String column) {
    OffsetDateTime time = (OffsetDateTime) row.getField(column);
    return time == null ? null : Values.micros(time.toInstant());
  }
}
