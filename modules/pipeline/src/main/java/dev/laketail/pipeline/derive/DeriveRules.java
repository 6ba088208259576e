package dev.laketail.pipeline.derive;

import dev.laketail.core.ValueType;
import dev.laketail.lake.Partitioning;
import dev.laketail.pipeline.bronze.LakeColumn;
import dev.laketail.pipeline.bronze.SchemaBuilder;
import dev.laketail.pipeline.support.Json;
import dev.laketail.pipeline.support.Sha256;
import java.util.List;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;

/**
 * All that decides, besides bronze, what silver and history hold. Columns go by their number.
 *
 * @param bronzeId the bronze table that they are derived from
 * @param key empty for a multiset
 * @param identity the columns by which a change names its old row; empty for all of them
 * @param ignored the columns whose change opens no version
 */
public record DeriveRules(
    String bronzeId,
    List<LakeColumn> columns,
    List<Integer> key,
    List<Integer> identity,
    List<Integer> ignored,
    boolean softDeletes,
    boolean history,
    List<String> partitionBy) {

  public String fingerprint() {
    return Sha256.fingerprint(Json.write(this));
  }

  /** Whether every change names its row by a key that is unique at every moment. */
  public boolean findsRowsByKey() {
    return !key.isEmpty() && key.equals(identity);
  }

  List<String> keyNames() {
    return key.stream().map(column -> columns.get(column).name()).toList();
  }

  public Schema silverSchema() {
    SchemaBuilder schema =
        new SchemaBuilder(columns)
            .add("_committed_at", ValueType.TIMESTAMPTZ)
            .add("_commit_order", ValueType.LONG);
    return (softDeletes ? schema.add("_deleted", ValueType.BOOLEAN) : schema).build();
  }

  Schema historySchema() {
    return new SchemaBuilder(columns)
        .add("_valid_from", ValueType.TIMESTAMPTZ)
        .add("_valid_to", ValueType.TIMESTAMPTZ)
        .add("_is_current", ValueType.BOOLEAN)
        .add("_commit_order", ValueType.LONG)
        .add("_origin", ValueType.STRING)
        .build();
  }

  public PartitionSpec partitionSpec(Schema schema) {
    return Partitioning.parse(partitionBy, schema, this::partitionColumn);
  }

  private String partitionColumn(String sourceName) {
    for (LakeColumn column : columns) {
      if (column.source().name().equals(sourceName)) {
        if (List.of(ValueType.FLOAT, ValueType.DOUBLE).contains(column.type())) {
          throw new IllegalArgumentException(sourceName + " is a floating-point column");
        }
        return column.name();
      }
    }
    throw new IllegalArgumentException("no captured column is named " + sourceName);
  }
}
