package dev.laketail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.Values;
import dev.laketail.lake.Lake;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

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

  /** Returns a number in its widest type, so that a widening changes no value. */
  static Object value(Record row, String column) {
    Object value = row.getField(column);
    if (value instanceof Integer number) {
      return number.longValue();
    }
    return value instanceof Float number ? (Object) number.doubleValue() : value;
  }

  static List<String> sourceColumns(Types.StructType row) {
    return row.fields().stream()
        .map(Types.NestedField::name)
        .filter(name -> !name.startsWith("_"))
        .toList();
  }

  static Map<String, Object> sourceValues(Record row) {
    Map<String, Object> values = new TreeMap<>();
    sourceColumns(row.struct()).forEach(column -> values.put(column, value(row, column)));
    return values;
  }

  /** Compares in any order, and shows only what differs. */
  static void assertSame(String what, List<?> actual, List<?> expected) {
    List<Object> missing = new ArrayList<>(expected);
    List<String> differences = new ArrayList<>();
    for (Object row : actual) {
      if (!missing.remove(row)) {
        differences.add("\nunexpected " + row);
      }
    }
    missing.forEach(row -> differences.add("\nmissing    " + row));
    assertThat(differences).as(what).isEmpty();
  }
}
