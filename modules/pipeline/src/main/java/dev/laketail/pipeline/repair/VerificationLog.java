package dev.laketail.pipeline.repair;

import dev.laketail.core.Json;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import dev.laketail.lake.DataWriter;
import dev.laketail.lake.FileSet;
import dev.laketail.lake.Lake;
import dev.laketail.lake.LakeTable;
import dev.laketail.lake.TableFiles;
import dev.laketail.lake.parquet.ChunkEncoder;
import dev.laketail.pipeline.schema.SchemaBuilder;
import dev.laketail.pipeline.schema.TableDefinition;
import java.util.List;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Keeps a row for each verification in the table {@code laketail.verifications}. Thread-safe. */
public final class VerificationLog {
  private static final Schema SCHEMA =
      new SchemaBuilder()
          .add("source_table", ValueType.STRING)
          .add("lake_table", ValueType.STRING)
          .add("started_at", ValueType.TIMESTAMPTZ)
          .add("finished_at", ValueType.TIMESTAMPTZ)
          .add("source_rows", ValueType.LONG)
          .add("silver_rows", ValueType.LONG)
          .add("differing_rows", ValueType.LONG)
          .add("repaired_rows", ValueType.LONG)
          .add("differences", ValueType.STRING)
          .build();

  private final Lake lake;
  private final String namespace;

  public VerificationLog(Lake lake, String namespace) {
    this.lake = lake;
    this.namespace = namespace;
  }

  synchronized void append(TableDefinition of, Verification found, @Nullable Repair repair) {
    LakeTable table = lake.table(namespace, "verifications");
    if (!table.exists()) {
      table.publish(table.draft(SCHEMA, PartitionSpec.unpartitioned()), FileSet.NONE, "");
    }
    RowBuilder row =
        new RowBuilder()
            .addString(of.source().name().toString())
            .addString(of.name())
            .addLong(found.startedMicros())
            .addLong(found.finishedMicros())
            .addLong(found.sourceRows())
            .addLong(found.silverRows())
            .addLong(found.differingRows())
            .addLong(repair == null ? 0 : repair.total())
            .addString(Json.write(found.examples()));
    TableFiles files = table.files().withSchema(SCHEMA);
    MessageType schema =
        files.fileSchema(SCHEMA.columns().stream().map(Types.NestedField::name).toList());
    DataWriter writer = new DataWriter(files, schema);
    writer.append(1, ChunkEncoder.encode(schema.getColumns(), new byte[][] {row.build()}));
    table.commit(new FileSet(writer.finish(), List.of()), "", LakeTable.Expect.ANYTHING);
  }
}
