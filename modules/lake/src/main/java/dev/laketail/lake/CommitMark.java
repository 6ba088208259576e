package dev.laketail.lake;

import java.util.Map;
import java.util.UUID;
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
    Snapshot current = table.currentSnapshot();
    return TableMetadata.buildFrom(table)
        .setProperties(
            Map.of(
                ID,
                id,
                PROGRESS,
                progress,
                SNAPSHOT,
                Long.toString(current == null ? NO_SNAPSHOT : current.snapshotId()),
                SEQUENCE,
                Long.toString(current == null ? 0 : current.sequenceNumber())))
        .build();
  }

  boolean isCurrentIn(TableMetadata table) {
    Snapshot current = table.currentSnapshot();
    return snapshotId == (current == null ? NO_SNAPSHOT : current.snapshotId());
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
