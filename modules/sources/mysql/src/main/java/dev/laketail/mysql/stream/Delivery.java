package dev.laketail.mysql.stream;

import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.core.source.LogListener;
import dev.laketail.mysql.binlog.Binlog;
import dev.laketail.mysql.binlog.Group;
import dev.laketail.mysql.binlog.GroupRows;
import dev.laketail.mysql.binlog.Gtid;
import dev.laketail.mysql.binlog.Rows;
import dev.laketail.mysql.catalog.Cascade;
import dev.laketail.mysql.catalog.Signature;
import dev.laketail.mysql.stream.FollowedTables.Dependent;
import dev.laketail.mysql.value.UnreadableValue;
import org.jspecify.annotations.Nullable;

/** Hands one committed transaction to the listener, a row event at a time. */
final class Delivery implements AutoCloseable {
  private final FollowedTables tables;
  private final Progress progress;
  private final Group commit;
  private final long order;
  private boolean begun;
  private @Nullable GroupRows rows;

  /** For an XA transaction, the group that commits is not the one with the rows. */
  Delivery(Group commit, long order, FollowedTables tables, Progress progress) {
    this.commit = commit;
    this.order = order;
    this.tables = tables;
    this.progress = progress;
  }

  /** Whether a table still lacks this transaction, which then begins for the listener. */
  boolean reaches(FollowedTable table, LogListener listener) {
    if (order <= table.order || progress.has(table.name, commit.gtid(), order)) {
      return false;
    }
    if (!begun) {
      begun = true;
      Gtid gtid = commit.gtid();
      listener.begin(
          new Stamp(
              order, commit.micros(), commit.start() + (gtid == null ? "" : " gtid=" + gtid)));
    }
    return true;
  }

  void gap(FollowedTable table, String reason, LogListener listener) {
    if (table.isReadable() && reaches(table, listener)) {
      table.gap(order, reason, listener);
    }
  }

  /** Marks a gap after which the table's row events cannot be read. */
  void abandon(FollowedTable table, String reason, LogListener listener) {
    gap(table, reason, listener);
    if (reaches(table, listener)) {
      table.sign(Signature.UNKNOWN, listener);
    }
  }

  void gapInAll(String reason, LogListener listener) {
    tables.all().forEach(table -> gap(table, reason, listener));
  }

  void readRowsOf(Group group, Binlog binlog) {
    rows = tables.concern(group.tables()) ? new GroupRows(group, binlog) : null;
  }

  /** Returns how many bytes it has handed over, or -1 if there are no more. */
  int next(LogListener listener) {
    Rows event = rows == null ? null : rows.next();
    if (event == null) {
      return -1;
    }
    FollowedTable table = tables.get(event.map().table());
    if (table != null && table.isReadable() && reaches(table, listener)) {
      decode(event, table, listener);
    }
    if (event.op() != Op.INSERT && event.checksForeignKeys()) {
      for (Dependent dependent : tables.dependentsOf(event.map().table())) {
        if (mayCascade(event, dependent.cascade())) {
          gap(
              dependent.table(),
              "A foreign key may have carried a change of %s over to it, and the binlog lacks such rows."
                  .formatted(event.map().table()),
              listener);
        }
      }
    }
    return event.end() - event.start();
  }

  @Override
  public void close() {
    if (rows != null) {
      rows.close();
    }
  }

  private void decode(Rows event, FollowedTable table, LogListener listener) {
    try {
      RowDecoder decoder = table.decoder(event.map());
      if (decoder == null) {
        abandon(
            table,
            "Its columns in the binlog are not those that it had, and no logged statement changed them.",
            listener);
        return;
      }
      String lacking = decoder.decode(event, listener);
      if (lacking != null) {
        gap(table, lacking, listener);
      }
    } catch (UnreadableValue e) {
      gap(table, "One of its rows in the binlog cannot be read: " + e.getMessage() + ".", listener);
    }
  }

  private static boolean mayCascade(Rows event, Cascade cascade) {
    if (event.op() == Op.DELETE || cascade.onUpdateOf().isEmpty()) {
      return event.op() == Op.DELETE && cascade.onDelete();
    }
    try {
      Images images = new Images(event.map().types());
      for (int at = event.start(); at < event.end(); ) {
        at = images.walk(event, at);
        for (int column : cascade.onUpdateOf()) {
          if (column == Cascade.ANY_COLUMN
              || column >= images.after.length
              || images.differ(event.bytes(), column)) {
            return true;
          }
        }
      }
      return false;
    } catch (UnreadableValue e) {
      return true;
    }
  }
}
