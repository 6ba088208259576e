package dev.laketail.pipeline.derive;

import dev.laketail.core.Json;
import dev.laketail.core.ValueType;
import dev.laketail.lake.Partitioning;
import dev.laketail.pipeline.schema.Conversion;
import dev.laketail.pipeline.schema.LakeColumn;
import dev.laketail.pipeline.schema.Pause;
import dev.laketail.pipeline.schema.Registry.Shown;
import dev.laketail.pipeline.schema.SchemaBuilder;
import dev.laketail.pipeline.support.Sha256;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * All that decides, besides bronze, what silver and history hold. Derive works on bronze's rows, so
 * columns go by their slots, and picks those that it shows only when it writes.
 *
 * @param bronzeId the bronze table that they are derived from
 * @param slots every slot of bronze
 * @param keyings one for each key that the table has had
 * @param doubled the slots whose floats have become doubles
 * @param tracked the only columns whose change opens a version, or null for all but {@code ignored}
 * @param partitionBy each term, with the slot of its column
 * @param strict whether the log has never had a gap, so that a key which is there twice really is
 * @param obstacle where the settings stop fitting the table, and why
 */
public record DeriveRules(
    String bronzeId,
    List<LakeColumn> slots,
    List<Shown> shown,
    List<Keying> keyings,
    List<Integer> doubled,
    @Nullable List<Integer> tracked,
    List<Integer> ignored,
    boolean softDeletes,
    boolean history,
    Map<String, Integer> partitionBy,
    boolean strict,
    @Nullable Pause obstacle) {

  /**
   * Covers all that would change rows which are derived already. Names, wider integers and drops do
   * not, nor does a column that has been shown from its start.
   */
  public String fingerprint() {
    List<Object> partitions = new ArrayList<>();
    partitionBy.forEach(
        (term, slot) ->
            partitions.add(
                List.of(term, shownAt(slot).column().name(), shownAt(slot).column().type())));
    return Sha256.fingerprint(
        Json.write(
            Arrays.asList(
                bronzeId,
                shown.stream()
                    .filter(each -> each.reviewed() || each.slots().size() > 1)
                    .map(Shown::slots)
                    .toList(),
                keyings,
                doubled,
                tracked,
                ignored,
                softDeletes,
                history,
                partitions)));
  }

  /** The present one. */
  public Keying keying() {
    return keyings.get(keyings.size() - 1);
  }

  public List<Shown> inSilver() {
    return shown.stream().filter(Shown::inSilver).toList();
  }

  /** Whether silver and history both hold bronze's rows as they are. */
  boolean showsEverySlot() {
    return shown.size() == slots.size()
        && shown.stream().allMatch(each -> each.droppedAt() == null)
        && keyings.size() == 1;
  }

  boolean tracks(int slot) {
    return shown.stream().anyMatch(each -> each.slot() == slot)
        && (tracked == null ? !ignored.contains(slot) : tracked.contains(slot));
  }

  List<Conversion> conversions() {
    List<Conversion> conversions = new ArrayList<>();
    for (Shown column : shown) {
      for (int slot : column.slots().subList(0, column.slots().size() - 1)) {
        conversions.add(
            new Conversion(slot, slots.get(slot).type(), column.slot(), column.column().type()));
      }
    }
    return conversions;
  }

  List<String> keyNames() {
    return keying().key().stream().map(slot -> shownAt(slot).column().name()).toList();
  }

  public Schema silverSchema() {
    SchemaBuilder schema =
        builder(inSilver())
            .add("_committed_at", ValueType.TIMESTAMPTZ)
            .add("_commit_order", ValueType.LONG);
    return (softDeletes ? schema.add("_deleted", ValueType.BOOLEAN) : schema).build();
  }

  Schema historySchema() {
    return builder(shown)
        .add("_valid_from", ValueType.TIMESTAMPTZ)
        .add("_valid_to", ValueType.TIMESTAMPTZ)
        .add("_is_current", ValueType.BOOLEAN)
        .add("_commit_order", ValueType.LONG)
        .add("_origin", ValueType.STRING)
        .build();
  }

  public PartitionSpec partitionSpec(Schema schema) {
    List<String> terms = List.copyOf(partitionBy.keySet());
    Map<String, String> names = new HashMap<>();
    partitionBy.forEach(
        (term, slot) -> {
          LakeColumn column = shownAt(slot).column();
          if (List.of(ValueType.FLOAT, ValueType.DOUBLE).contains(column.type())) {
            throw new IllegalArgumentException(
                column.source().name() + " is a floating-point column");
          }
          names.put(Partitioning.columnOf(term), column.name());
        });
    return Partitioning.parse(terms, schema, name -> Objects.requireNonNull(names.get(name)));
  }

  private Shown shownAt(int slot) {
    return shown.stream().filter(each -> each.slot() == slot).findAny().orElseThrow();
  }

  private static SchemaBuilder builder(List<Shown> columns) {
    SchemaBuilder schema = new SchemaBuilder();
    columns.forEach(column -> schema.add(column.slot(), column.column()));
    return schema;
  }
}
