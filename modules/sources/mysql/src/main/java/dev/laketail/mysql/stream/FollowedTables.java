package dev.laketail.mysql.stream;

import dev.laketail.core.TableName;
import dev.laketail.core.source.LogListener;
import dev.laketail.mysql.catalog.Cascade;
import dev.laketail.mysql.catalog.Names;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the tables that a change concerns: its own, and those that it may cascade to. */
final class FollowedTables {
  private final Names names;
  private final Predicate<TableName> inDefaultSchema;
  private final Readers readers;
  private Map<TableName, LogListener.Followed> stored = Map.of();
  private Map<TableName, FollowedTable> tables = Map.of();
  private Map<TableName, List<Dependent>> dependents = Map.of();

  FollowedTables(Names names, Predicate<TableName> inDefaultSchema, Readers readers) {
    this.names = names;
    this.inDefaultSchema = inDefaultSchema;
    this.readers = readers;
  }

  @SuppressWarnings("ReferenceEquality")
  void refresh(Map<TableName, LogListener.Followed> current) {
    if (current == stored) {
      return;
    }
    Map<TableName, FollowedTable> next = new HashMap<>();
    current.forEach(
        (name, followed) -> {
          FollowedTable known = get(name);
          next.put(
              names.fold(name),
              known != null && known.isStoredAs(followed)
                  ? known
                  : new FollowedTable(name, inDefaultSchema.test(name), followed, readers));
        });
    stored = current;
    tables = next;
    findDependents();
  }

  /** Follows a change of any table's signature. */
  void findDependents() {
    dependents = new HashMap<>();
    for (FollowedTable table : tables.values()) {
      for (Cascade cascade : table.signature().cascades()) {
        dependents
            .computeIfAbsent(names.fold(cascade.ancestor()), any -> new ArrayList<>())
            .add(new Dependent(table, cascade, readers));
      }
    }
  }

  Collection<FollowedTable> all() {
    return tables.values();
  }

  @Nullable FollowedTable get(TableName table) {
    return tables.get(names.fold(table));
  }

  List<Dependent> dependentsOf(TableName parent) {
    return dependents.getOrDefault(names.fold(parent), List.of());
  }

  boolean concern(Set<TableName> changed) {
    for (TableName table : changed) {
      if (get(table) != null || !dependentsOf(table).isEmpty()) {
        return true;
      }
    }
    return false;
  }
}
