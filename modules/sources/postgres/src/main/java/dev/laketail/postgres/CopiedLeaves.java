package dev.laketail.postgres;

import dev.laketail.core.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Remembers the partitions that copies have read until a signature covers them, since one can come
 * and go between two audits. Thread-safe.
 */
final class CopiedLeaves {
  private final Map<TableName, Set<Long>> byTable = new HashMap<>();

  synchronized void add(TableName table, long leafOid) {
    byTable.computeIfAbsent(table, name -> new HashSet<>()).add(leafOid);
  }

  /** Forgets the partitions that a signature covers, and returns the others. */
  synchronized Set<Long> beyond(TableName table, List<Long> covered) {
    Set<Long> leaves = byTable.getOrDefault(table, new HashSet<>());
    covered.forEach(leaves::remove);
    return Set.copyOf(leaves);
  }

  synchronized void forget(TableName table) {
    byTable.remove(table);
  }
}
