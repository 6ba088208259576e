package dev.laketail.lake;

import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * What laketail's last commit left in a table's properties, where snapshot expiry cannot reach it.
 *
 * @param id names the commit; the next one is conditional on it
 * @param progress the caller's account of what the table holds
 * @param snapshotId the snapshot that was current after the commit, with its {@code sequence}
 */
record CommitMark(String id, String progress, long snapshotId, long sequence) {
  private static final String ID = "laketail.commit";
  private static final String PROGRESS = "laketail.progress";
  private static final String SNAPSHOT = "laketail.snapshot-id";
  private static final String SEQUENCE = "laketail.sequence-number";
  private static final long NO_SNAPSHOT = -1;

  static String newId() {
    return UUID.randomUUID().toString();
  }

  static @Nullable CommitMark of(@Nullable TableMetadata table) {
    if (table == null || !table.properties().containsKey(ID)) {
      return null;
    }
    return new CommitMark(
        table.property(ID, ""),
        table.property(PROGRESS, ""),
        table.propertyAsLong(SNAPSHOT, NO_SNAPSHOT),
        table.propertyAsLong(SEQUENCE, 0));
  }

  static TableMetadata stamp(TableMetadata table, String id, String progress) {
    CommitMark mark = new CommitMark(id, progress, NO_SNAPSHOT, 0).movedTo(table);
    return TableMetadata.buildFrom(table)
        .setProperties(
            Map.of(
                ID,
                id,
                PROGRESS,
                progress,
                SNAPSHOT,
                Long.toString(mark.snapshotId),
                SEQUENCE,
                Long.toString(mark.sequence)))
        .build();
  }

  CommitMark movedTo(TableMetadata table) {
    Snapshot current = table.currentSnapshot();
    return current == null
        ? new CommitMark(id, progress, NO_SNAPSHOT, 0)
        : new CommitMark(id, progress, current.snapshotId(), current.sequenceNumber());
  }

  boolean isCurrentIn(TableMetadata table) {
    return snapshotId == movedTo(table).snapshotId;
  }

  /** Whether every snapshot since this commit is known to have only rewritten files. */
  boolean isOnlyCompactedIn(TableMetadata table) {
    Long at = movedTo(table).snapshotId;
    while (at != null && at != snapshotId) {
      Snapshot snapshot = table.snapshot(at);
      boolean compaction = snapshot != null && DataOperations.REPLACE.equals(snapshot.operation());
      at = snapshot != null && compaction ? snapshot.parentId() : null;
    }
    return at != null;
  }

  /** Whether the table's present state no longer descends from this commit. */
  boolean isUndoneIn(TableMetadata table) {
    Snapshot current = table.currentSnapshot();
    if (snapshotId == NO_SNAPSHOT || current == null) {
      return snapshotId != NO_SNAPSHOT;
    }
    // Expiry cuts the line of ancestors, so look for where it passes our commit.
    for (Snapshot ancestor : SnapshotUtil.ancestorsOf(current.snapshotId(), table::snapshot)) {
      if (ancestor.sequenceNumber() <= sequence) {
        return ancestor.snapshotId() != snapshotId;
      }
    }
    return false;
  }
}
