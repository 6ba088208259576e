package dev.laketail.pipeline.schema;

import dev.laketail.core.ValueType;
import dev.laketail.lake.IcebergTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Builds a layer's schema. A slot has the same field id in every layer, for ever. */
public final class SchemaBuilder {
  /** A slot's ids are those of its column, its list's element, and both again in a struct. */
  private static final int IDS_PER_SLOT = 4;

  /** Above those of all slots, so that a column which another engine adds takes none of theirs. */
  private static final int FIRST_OWN_ID = 1_000_001;

  private final List<Types.NestedField> fields = new ArrayList<>();
  private int nextOwnId = FIRST_OWN_ID;

  public SchemaBuilder add(int slot, LakeColumn column) {
    fields.add(field(slot * IDS_PER_SLOT + 1, column));
    return this;
  }

  public SchemaBuilder add(String name, ValueType type) {
    return add(name, IcebergTypes.of(type, this::ownId));
  }

  /** Adds a struct with every slot. */
  public SchemaBuilder addStruct(String name, List<LakeColumn> slots) {
    return add(
        name,
        Types.StructType.of(
            IntStream.range(0, slots.size())
                .mapToObj(slot -> field(slot * IDS_PER_SLOT + 3, slots.get(slot)))
                .toList()));
  }

  public SchemaBuilder addTextMap(String name) {
    Type text = Types.StringType.get();
    return add(name, Types.MapType.ofOptional(ownId(), ownId(), text, text));
  }

  public Schema build() {
    return new Schema(fields);
  }

  private SchemaBuilder add(String name, Type type) {
    fields.add(Types.NestedField.optional(ownId(), name, type));
    return this;
  }

  private static Types.NestedField field(int id, LakeColumn column) {
    String source = column.source().name();
    return Types.NestedField.optional(
        id,
        column.name(),
        IcebergTypes.of(column.type(), () -> id + 1),
        source.equals(column.name()) ? null : "Named " + source + " at the source");
  }

  private int ownId() {
    return nextOwnId++;
  }
}
