package dev.laketail.pipeline;

import dev.laketail.core.Json;
import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import dev.laketail.core.ValueType;
import dev.laketail.lake.FileSet;
import dev.laketail.lake.Lake;
import dev.laketail.lake.LakeSettings;
import dev.laketail.lake.LakeTable;
import dev.laketail.pipeline.schema.SchemaBuilder;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Keeps the checkpoint in the properties of an Iceberg table without rows. */
final class CheckpointTable {
  static final String NAMESPACE = "laketail";

  private final Lake lake;
  private final LakeTable table;
  private volatile @Nullable Checkpoint stored;

  CheckpointTable(Lake lake) {
    this.lake = lake;
    this.table = lake.table(NAMESPACE, "checkpoint");
    String json = table.progress();
    if (json != null && Json.readInt(json, "format") > Checkpoint.FORMAT) {
      throw new LaketailException(
          Kind.SETUP,
          "The lake in %s was written by a newer laketail. Upgrade this one."
              .formatted(lake.settings().path()));
    }
    stored = json == null ? null : Json.read(json, Checkpoint.class);
  }

  static List<String> namespaces(LakeSettings settings) {
    return List.of(settings.bronze(), settings.silver(), settings.gold());
  }

  @Nullable Checkpoint stored() {
    return stored;
  }

  Checkpoint current() {
    Checkpoint checkpoint = stored;
    if (checkpoint == null) {
      throw new LaketailException(
          Kind.SETUP,
          "The lake in %s has not followed any source yet. Start it with `laketail run`."
              .formatted(lake.settings().path()));
    }
    return checkpoint;
  }

  /** Gives a new lake its id. That comes before the source keeps anything under it. */
  void createIfMissing(String source) {
    if (stored == null) {
      List<String> namespaces = namespaces(lake.settings());
      namespaces.forEach(lake::createNamespace);
      lake.createNamespace(NAMESPACE);
      String id = HexFormat.of().toHexDigits(new SecureRandom().nextLong());
      Checkpoint first =
          new Checkpoint(Checkpoint.FORMAT, id, source, namespaces, null, 0, Checkpoint.Notes.NONE);
      Schema schema = new SchemaBuilder().add("unused", ValueType.INT).build();
      table.publish(
          table.draft(schema, PartitionSpec.unpartitioned()), FileSet.NONE, Json.write(first));
      stored = first;
    }
  }

  void store(Checkpoint next) {
    table.commit(FileSet.NONE, Json.write(next), LakeTable.Expect.ANYTHING);
    stored = next;
  }
}
