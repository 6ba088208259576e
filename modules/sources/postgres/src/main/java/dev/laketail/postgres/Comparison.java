package dev.laketail.postgres;

import dev.laketail.postgres.Signature.Part;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Judges how a table has changed since it was signed.
 *
 * @param now the table as it is, within the scope of {@code was}
 */
record Comparison(Table table, Signature was, Signature now) {
  private boolean changed(Part part) {
    return was.differs(now, part);
  }

  /** Says why rows may have changed at an unknown moment, if they may. */
  @Nullable String ofRows(Connection connection) throws SQLException {
    if (changed(Part.OID)) {
      return table.name() + " was replaced by another table of that name.";
    }
    if (changed(Part.PARTITIONS)) {
      return lostPartition();
    }
    if (changed(Part.KEYS)) {
      return "The key or the replica identity of " + table.name() + " has changed.";
    }
    if (changed(Part.MEMBERSHIPS)) {
      return "%s has left its publication or is published differently, as happens when it gains or loses a replica identity."
          .formatted(table.name());
    }
    // After a reset of the statistics, the count starts again from zero.
    if (changed(Part.UNLOGGED_CHANGES) && now.get(Part.UNLOGGED_CHANGES) > 0) {
      return "Rows of %s were updated or deleted, and the log carries only its inserts until it has a primary key or REPLICA IDENTITY FULL."
          .formatted(table.name());
    }
    if (wasRewritten()) {
      return "ALTER TABLE has rewritten the values of " + table.name() + ".";
    }
    // Only a table that a publication names is kept from being made unlogged.
    if (changed(Part.FILES)
        && changed(Part.TOAST_TABLES)
        && !changed(Part.COLUMNS)
        && !columnsAdded()
        && table.leaves().stream().anyMatch(leaf -> table.publications().naming(leaf).isEmpty())) {
      return table.name() + " was rebuilt in a way that may mean it was unlogged for a while.";
    }
    if (changed(Part.FILES) && table.publishedAsRoot()) {
      return "A partition of %s was truncated or rewritten, which publish_via_partition_root keeps out of the log."
          .formatted(table.name());
    }
    if (changed(Part.LABELS) && !changed(Part.COLUMNS)) {
      return "A type that %s uses has a renamed enum label or other fields."
          .formatted(table.name());
    }
    return ofNewPartitions(connection);
  }

  String lostPartition() {
    return "A partition of " + table.name() + " was detached, dropped or made unlogged.";
  }

  @Nullable String ofColumns() {
    if (changed(Part.COLUMNS)) {
      return "A column of " + table.name() + " was dropped, renamed or given another type.";
    }
    return columnsAdded() ? "A column was added to " + table.name() + "." : null;
  }

  /** Whether every row that the log has with the old columns came before those columns changed. */
  boolean logShowsNewColumns() {
    return !changed(Part.COLUMNS)
        || (changed(Part.LAYOUT) && !columnsAdded() && !changed(Part.LABELS));
  }

  private boolean columnsAdded() {
    return table.columns().stream().anyMatch(c -> c.number() > was.scope().lastColumn());
  }

  /**
   * TRUNCATE, VACUUM FULL and CLUSTER also make new files, but they write no column's definition
   * and keep the TOAST table.
   */
  private boolean wasRewritten() {
    return changed(Part.FILES)
        && changed(Part.COLUMN_VERSIONS)
        && (changed(Part.TOAST_TABLES) || table.leaves().stream().anyMatch(l -> l.toastOid() == 0));
  }

  private @Nullable String ofNewPartitions(Connection connection) throws SQLException {
    Publications publications = table.publications();
    List<Relation> unseen =
        table.leaves().stream()
            .filter(leaf -> !was.scope().leaves().contains(leaf.oid()))
            .filter(
                leaf ->
                    !leaf.bornAttached()
                        || !publications.naming(leaf).isEmpty()
                        || publications.covering(leaf).isEmpty())
            .toList();
    if (unseen.isEmpty()) {
      return null;
    }
    Map<Long, Long> bytes = Catalog.heapBytes(connection, unseen);
    for (Relation leaf : unseen) {
      if (publications.covering(leaf).isEmpty()) {
        return "The new partition %s of %s is not published.".formatted(leaf.name(), table.name());
      }
      if (bytes.getOrDefault(leaf.oid(), 0L) > 0) {
        return "The new partition %s of %s has rows that may be from before it was attached or fully published."
            .formatted(leaf.name(), table.name());
      }
    }
    return null;
  }
}
