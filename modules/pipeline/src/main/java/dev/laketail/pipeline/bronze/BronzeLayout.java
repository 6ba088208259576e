package dev.laketail.pipeline.bronze;

import dev.laketail.core.ValueType;
import dev.laketail.lake.TableFiles;
import dev.laketail.pipeline.schema.LakeColumn;
import dev.laketail.pipeline.schema.Layout;
import dev.laketail.pipeline.schema.SchemaBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.MessageType;

/** The columns of a bronze file, in the parts that are each written from one row. */
record BronzeLayout(
    MessageType file,
    List<ColumnDescriptor> values,
    List<ColumnDescriptor> header,
    List<ColumnDescriptor> rowOrder,
    List<ColumnDescriptor> notes,
    List<ColumnDescriptor> before) {

  static final String COMMIT_ORDER = "_commit_order";
  static final String ROW_ORDER = "_row_order";
  static final String BATCH = "_batch";
  static final String OP = "_op";
  static final String ORIGIN = "_origin";
  static final String BEFORE = "_before";

  /** The cells of a header, which all changes of one kind in one transaction share. */
  static final List<String> HEADER =
      List.of(COMMIT_ORDER, BATCH, OP, "_committed_at", "_source", ORIGIN, "_ingested_at");

  static Schema schema(Layout layout) {
    List<LakeColumn> columns = layout.bronzeColumns();
    SchemaBuilder schema = new SchemaBuilder();
    IntStream.range(0, columns.size()).forEach(slot -> schema.add(slot, columns.get(slot)));
    return schema
        .add(OP, ValueType.STRING)
        .add(ORIGIN, ValueType.STRING)
        .add(COMMIT_ORDER, ValueType.LONG)
        .add(ROW_ORDER, ValueType.LONG)
        .add("_committed_at", ValueType.TIMESTAMPTZ)
        .add("_ingested_at", ValueType.TIMESTAMPTZ)
        .add(BATCH, ValueType.LONG)
        .add("_source", ValueType.STRING)
        .addStruct(BEFORE, columns)
        .add("_unsent", ValueType.listOf(ValueType.STRING))
        .addTextMap("_raw")
        .build();
  }

  /** Lays out the columns of a table that has the layout's {@link #schema}. */
  static BronzeLayout of(TableFiles table, Layout layout) {
    List<LakeColumn> columns = layout.bronzeColumns();
    List<String> names = new ArrayList<>(columns.stream().map(LakeColumn::name).toList());
    names.addAll(HEADER);
    names.addAll(List.of(ROW_ORDER, "_unsent", "_raw", BEFORE));
    MessageType file = table.fileSchema(names);
    List<ColumnDescriptor> leaves = file.getColumns();
    int header = columns.size();
    int rowOrder = header + HEADER.size();
    int before = rowOrder + 1 + CellNotes.CELLS;
    return new BronzeLayout(
        file,
        leaves.subList(0, header),
        leaves.subList(header, rowOrder),
        leaves.subList(rowOrder, rowOrder + 1),
        leaves.subList(rowOrder + 1, before),
        leaves.subList(before, leaves.size()));
  }
}
