package dev.laketail.mysql.stream;

import dev.laketail.core.TableName;
import dev.laketail.core.source.LogListener;
import dev.laketail.mysql.catalog.Cascade;
import dev.laketail.mysql.catalog.Names;
import dev.laketail.mysql.value.Codecs;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the tables that a change concerns: its own, and those that it may cascade to. */
final class FollowedTables {
  private final Names names;
  private final Codecs codecs;
  private Map<TableName, LogListener.Followed> stored = Map.of();
  private Map<TableName, FollowedTable> tables = Map.of();
  private Map<TableName, List<Dependent>> dependents = Map.of();

  /** A table that a parent's changes can reach. */
  record Dependent(FollowedTable table, Cascade cascade) {}

  FollowedTables(Names names, Codecs codecs) {
    this.names = names;
    this.codecs = codecs;
  }

  @SuppressWarnings("ReferenceEquality")
  void refresh(Map<TableName, LogListener.Followed> current) {
    if (current == stored) {
      return;
    }
    Map<TableName, FollowedTable> next = new HashMap<>();
    Map<TableName, List<Dependent>> reached = new HashMap<>();
    current.forEach(
        (name, followed) -> {
          FollowedTable known = get(name);
          FollowedTable table =
              known != null && known.isStoredAs(followed)
                  ? known
                  : new FollowedTable(name, followed, codecs);
          next.put(names.fold(name), table);
          for (Cascade cascade : table.signature().cascades()) {
            reached
                .computeIfAbsent(names.fold(cascade.parent()), any -> new ArrayList<>())
                .add(new Dependent(table, cascade));
          }
        });
    stored = current;
    tables = next;
    dependents = reached;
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
