package dev.laketail.postgres;

import dev.laketail.core.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Knows the table that each relation in the log belongs to. Going by oid joins partitions to their
 * root, and keeps a renamed table's changes under the name by which it is followed until an audit
 * reports the gap. Thread-safe.
 */
final class Owners {
  /**
   * A table as the catalog last showed it.
   *
   * @param identity null if the table was dropped before it was seen
   */
  record Owner(
      TableName name,
      long rootOid,
      Set<Long> relations,
      Set<Long> leaves,
      List<String> columns,
      @Nullable Set<String> identity) {}

  private final Map<Long, Owner> byRelation = new ConcurrentHashMap<>();
  private final Map<TableName, Owner> byName = new HashMap<>();
  private final Map<TableName, Set<Long>> delivered = new HashMap<>();

  /** Returns the same instance until the table changes. */
  @Nullable Owner of(Long relationOid) {
    return byRelation.get(relationOid);
  }

  synchronized void assign(Table table) {
    Owner owner =
        new Owner(
            table.name(),
            table.root().oid(),
            oids(table.relations()),
            oids(table.leaves()),
            table.columns().stream().map(Column::name).toList(),
            Set.copyOf(table.identity()));
    Owner old = byName.get(owner.name());
    if (!owner.equals(old)) {
      release(owner.name());
      byName.put(owner.name(), owner);
    }
    Owner current = owner.equals(old) ? old : owner;
    owner.relations().forEach(oid -> byRelation.put(oid, current));
  }

  /** Lets a relation that no longer exists stand for itself. */
  Owner assignDropped(long oid, TableName name) {
    return byRelation.computeIfAbsent(
        oid, unused -> new Owner(name, oid, Set.of(oid), Set.of(oid), List.of(), null));
  }

  synchronized void release(TableName table) {
    Owner old = byName.remove(table);
    if (old != null) {
      old.relations().forEach(oid -> byRelation.remove(oid, old));
    }
  }

  /** Notes that rows of a partition are going to the lake. */
  synchronized void deliver(TableName table, long leafOid) {
    delivered.computeIfAbsent(table, name -> new HashSet<>()).add(leafOid);
  }

  /** Returns the partitions that have delivered rows and that no audit has seen since. */
  synchronized Map<TableName, Set<Long>> delivered() {
    Map<TableName, Set<Long>> copy = new HashMap<>();
    delivered.forEach((table, leaves) -> copy.put(table, Set.copyOf(leaves)));
    return copy;
  }

  synchronized void audited(Map<TableName, Set<Long>> seen) {
    seen.forEach(
        (table, leaves) -> delivered.getOrDefault(table, new HashSet<>()).removeAll(leaves));
  }

  private static Set<Long> oids(List<Relation> relations) {
    return relations.stream().map(Relation::oid).collect(Collectors.toUnmodifiableSet());
  }
}
