package dev.laketail.app.sql;

import static java.util.stream.Collectors.joining;

import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import dev.laketail.lake.LocalFileIO;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.TimestampType;

/** Writes the query that gives the rows of a table's current snapshot from its Parquet files. */
final class TableView {
  private final Table table;

  TableView(Table table) {
    this.table = table;
  }

  String select() throws IOException {
    List<NestedField> columns = table.schema().columns();
    List<FileScanTask> tasks = planFiles();
    if (tasks.isEmpty()) {
      return "SELECT " + list(columns, column -> "NULL::" + type(column.type())) + " WHERE false";
    }
    List<String> dataFiles = tasks.stream().map(task -> task.file().location()).toList();
    Set<String> deleteFiles = new LinkedHashSet<>();
    tasks.forEach(task -> task.deletes().forEach(file -> deleteFiles.add(file.location())));
    // Columns are read as c<field id>, so that none can hide file_index or file_row_number.
    String rows =
        "SELECT %s FROM read_parquet(%s, hive_partitioning = false, schema = %s) AS data"
            .formatted(
                list(columns, column -> "c" + column.fieldId()),
                patterns(dataFiles),
                fields(columns, column -> "c" + column.fieldId()));
    if (deleteFiles.isEmpty()) {
      return rows;
    }
    return rows
        + """
         ANTI JOIN (
          SELECT (ordinal - 1)::UBIGINT AS dead_file, pos AS dead_row
          FROM read_parquet(%s, hive_partitioning = false)
          JOIN unnest([%s]) WITH ORDINALITY AS live(location, ordinal) ON file_path = location
        ) ON data.file_index = dead_file AND data.file_row_number = dead_row
        """
            .formatted(
                patterns(deleteFiles), dataFiles.stream().map(Sql::literal).collect(joining(", ")));
  }

  /** Lists the oldest files first, so that bronze reads in the order of arrival. */
  private List<FileScanTask> planFiles() throws IOException {
    List<FileScanTask> tasks = new ArrayList<>();
    try (CloseableIterable<FileScanTask> planned = table.newScan().planFiles()) {
      planned.forEach(tasks::add);
    }
    for (FileScanTask task : tasks) {
      if (task.file().format() != FileFormat.PARQUET
          || !task.deletes().stream().allMatch(TableView::isPositionDeletes)) {
        throw unreadable("files other than Parquet data and position deletes");
      }
    }
    tasks.sort(
        Comparator.comparing(
                (FileScanTask task) ->
                    Objects.requireNonNullElse(task.file().dataSequenceNumber(), 0L))
            .thenComparing(task -> task.file().location()));
    return tasks;
  }

  private static boolean isPositionDeletes(DeleteFile file) {
    return file.content() == FileContent.POSITION_DELETES && file.format() == FileFormat.PARQUET;
  }

  private static String list(List<NestedField> columns, Function<NestedField, String> value) {
    return columns.stream()
        .map(column -> value.apply(column) + " AS " + Sql.identifier(column.name()))
        .collect(joining(", "));
  }

  private static String patterns(Collection<String> locations) {
    return locations.stream()
        .map(location -> Sql.literal(pattern(LocalFileIO.path(location).toString())))
        .collect(joining(", ", "[", "]"));
  }

  /**
   * DuckDB takes a path for a glob pattern, in which brackets quote a character. No pattern matches
   * a backslash, and DuckDB then tries the text as a plain path.
   */
  private static String pattern(String path) {
    return path.contains("\\") ? path : path.replaceAll("[*?\\[]", "[$0]");
  }

  /** Returns read_parquet's description of fields by their ids, at every depth. */
  private String fields(List<NestedField> fields, Function<NestedField, String> name) {
    return fields.stream()
        .map(
            field ->
                "%d: {name: %s, type: %s, default_value: NULL, children: %s}"
                    .formatted(
                        field.fieldId(),
                        Sql.literal(name.apply(field)),
                        Sql.literal(type(field.type())),
                        field.type().isNestedType()
                            ? fields(field.type().asNestedType().fields(), NestedField::name)
                            : "NULL"))
        .collect(joining(", ", "MAP {", "}"));
  }

  private String type(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> "BOOLEAN";
      case INTEGER -> "INTEGER";
      case LONG -> "BIGINT";
      case FLOAT -> "FLOAT";
      case DOUBLE -> "DOUBLE";
      case DATE -> "DATE";
      case STRING -> "VARCHAR";
      case BINARY -> "BLOB";
      case TIMESTAMP -> ((TimestampType) type).shouldAdjustToUTC() ? "TIMESTAMPTZ" : "TIMESTAMP";
      case DECIMAL ->
          "DECIMAL(%d, %d)"
              .formatted(((DecimalType) type).precision(), ((DecimalType) type).scale());
      case LIST -> type(type.asListType().elementType()) + "[]";
      case MAP ->
          "MAP(%s, %s)"
              .formatted(type(type.asMapType().keyType()), type(type.asMapType().valueType()));
      case STRUCT ->
          type.asStructType().fields().stream()
              .map(field -> Sql.identifier(field.name()) + " " + type(field.type()))
              .collect(joining(", ", "STRUCT(", ")"));
      default -> throw unreadable("a column of type " + type);
    };
  }

  private LaketailException unreadable(String what) {
    return new LaketailException(
        Kind.FAILURE,
        "%s has %s, which laketail does not write. Query it with the engine that added them."
            .formatted(table.name(), what));
  }
}
