package dev.laketail.pipeline.bronze;

import dev.laketail.core.ValueType;
import dev.laketail.lake.IcebergTypes;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Builds a layer's schema. The source's columns come first, so their ids agree in all layers. */
public final class SchemaBuilder {
  private final List<Types.NestedField> fields = new ArrayList<>();
  private int lastId;

  public SchemaBuilder(List<LakeColumn> columns) {
    fields.addAll(fields(columns));
  }

  public SchemaBuilder add(String name, ValueType type) {
    return add(name, IcebergTypes.of(type, this::nextId));
  }

  SchemaBuilder addStruct(String name, List<LakeColumn> columns) {
    return add(name, Types.StructType.of(fields(columns)));
  }

  SchemaBuilder addTextMap(String name) {
    Type text = Types.StringType.get();
    return add(name, Types.MapType.ofOptional(nextId(), nextId(), text, text));
  }

  public Schema build() {
    return new Schema(fields);
  }

  private SchemaBuilder add(String name, Type type) {
    fields.add(Types.NestedField.optional(nextId(), name, type));
    return this;
  }

  private List<Types.NestedField> fields(List<LakeColumn> columns) {
    List<Types.NestedField> result = new ArrayList<>();
    for (LakeColumn column : columns) {
      String source = column.source().name();
      result.add(
          Types.NestedField.optional(
              nextId(),
              column.name(),
              IcebergTypes.of(column.type(), this::nextId),
              source.equals(column.name()) ? null : "Named " + source + " at the source"));
    }
    return result;
  }

  private int nextId() {
    return ++lastId;
  }
}
