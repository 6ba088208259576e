package dev.laketail.pipeline;

import dev.laketail.core.RowBuilder;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Definition;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * What the catalog says of a {@link ChangingTable} at one time. Keys go by the ids of fields.
 *
 * @param version its signature
 * @param rewrites counts the times that rows have changed without the log
 * @param generation counts the tables that have had the name
 */
record Shape(
    TableName table,
    int version,
    List<Field> fields,
    List<Integer> key,
    List<Integer> identity,
    int rewrites,
    int generation,
    boolean exists) {
  /** Returns null if it has no such field. */
  Field field(int id) {
    return fields.stream().filter(field -> field.id() == id).findAny().orElse(null);
  }

  List<SourceColumn> columns() {
    return fields.stream().map(Field::column).toList();
  }

  SourceTable describe() {
    return new SourceTable(table, true, columns(), names(key), names(identity), List.of(), 40);
  }

  String signature() {
    return Integer.toString(version);
  }

  Definition definitionSince(Shape old) {
    if (generation != old.generation) {
      return Definition.byName(describe());
    }
    Map<String, String> former = new HashMap<>();
    for (Field field : fields) {
      if (old.field(field.id()) != null) {
        former.put(field.name(), old.field(field.id()).name());
      }
    }
    return new Definition(describe(), former, true);
  }

  /** Returns null where the pipeline needs no gap, or has to open one by itself. */
  Gap gapSince(Shape old) {
    if (!exists || (generation != old.generation && generation % 2 == 0)) {
      return new Gap(Gap.Kind.DETACHED, "It was dropped.");
    }
    boolean retypedTwice =
        fields.stream()
            .anyMatch(
                now ->
                    old.field(now.id()) != null
                        && now.retypes() > old.field(now.id()).retypes() + 1);
    return rewrites != old.rewrites || generation != old.generation || retypedTwice
        ? new Gap(Gap.Kind.UNLOGGED, "It was rewritten.")
        : null;
  }

  boolean keepsNamesOf(Shape old) {
    return generation == old.generation
        && old.fields.stream()
            .allMatch(was -> field(was.id()) != null && field(was.id()).name().equals(was.name()));
  }

  byte[] cells(Map<Integer, Object> row, Predicate<Field> sent) {
    RowBuilder cells = new RowBuilder();
    for (Field field : fields) {
      if (sent.test(field)) {
        field.add(row.get(field.id()), cells);
      } else {
        cells.addUnsent();
      }
    }
    return cells.build();
  }

  private List<String> names(List<Integer> ids) {
    return ids.stream().map(id -> field(id).name()).toList();
  }
}
