package dev.laketail.mysql.stream;

import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Definition;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.LogListener;
import dev.laketail.mysql.binlog.Binlog;
import dev.laketail.mysql.binlog.Group;
import dev.laketail.mysql.binlog.GroupRows;
import dev.laketail.mysql.binlog.Gtid;
import dev.laketail.mysql.binlog.Rows;
import dev.laketail.mysql.catalog.Signature;
import dev.laketail.mysql.value.UnreadableValue;
import org.jspecify.annotations.Nullable;

/** Hands one committed transaction to the listener, a row event at a time. */
final class Delivery implements AutoCloseable {
  private final FollowedTables tables;
  private final Progress progress;
  private final Group commit;
  private final long order;
  private LogListener listener;
  private boolean begun;
  private @Nullable GroupRows rows;

  /** For an XA transaction, the group that commits is not the one with the rows. */
  Delivery(
      Group commit, long order, FollowedTables tables, Progress progress, LogListener listener) {
    this.commit = commit;
    this.order = order;
    this.tables = tables;
    this.progress = progress;
    this.listener = listener;
  }

  long order() {
    return order;
  }

  boolean isNewTo(FollowedTable table) {
    return !table.isDetached()
        && order > table.order
        && !progress.has(table.name, commit.gtid(), order);
  }

  /** Whether a table still lacks this transaction, which then begins for the listener. */
  boolean reaches(FollowedTable table) {
    if (!isNewTo(table)) {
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

  void sign(FollowedTable table, Signature next, @Nullable Definition definition) {
    table.sign(next, definition, listener);
  }

  void truncate(FollowedTable table) {
    if (table.signature().hasColumns() && reaches(table)) {
      listener.change(table.name, table.columns(), Op.TRUNCATE, null, null);
    }
  }

  /** Marks a gap whose cause is known, and after which the log goes on. */
  void gap(FollowedTable table, String reason) {
    if (reaches(table)) {
      table.gap(order, new Gap(Gap.Kind.UNLOGGED, reason), listener);
    }
  }

  void detach(FollowedTable table, Gap gap) {
    table.gap(order, gap, listener);
  }

  /** Detaches a table of which it is no longer known which column is which. */
  void abandon(FollowedTable table, String reason) {
    sign(table, Signature.UNKNOWN, null);
    detach(table, new Gap(Gap.Kind.DETACHED, reason));
  }

  void gapInAll(Gap gap) {
    for (FollowedTable table : tables.all()) {
      if (reaches(table)) {
        table.gap(order, gap, listener);
      }
    }
  }

  void readRowsOf(Group group, Binlog binlog) {
    rows = tables.concern(group.tables()) ? new GroupRows(group, binlog) : null;
  }

  /** Returns how many bytes it has handed over, or -1 if there are no more. */
  int next(LogListener polling) {
    listener = polling;
    Rows event = rows == null ? null : rows.next();
    if (event == null) {
      return -1;
    }
    FollowedTable table = tables.get(event.map().table());
    if (table != null && reaches(table)) {
      decode(event, table);
    }
    if (event.op() != Op.INSERT && event.checksForeignKeys()) {
      for (Dependent dependent : tables.dependentsOf(event.map().table())) {
        cascade(event, dependent);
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

  private void decode(Rows event, FollowedTable table) {
    try {
      RowDecoder decoder = table.decoder(event.map());
      if (decoder == null) {
        abandon(
            table,
            "Its columns in the binlog are not those that it had, and no logged statement changed them.");
        return;
      }
      decoder.decode(event, listener, reason -> gap(table, reason));
    } catch (UnreadableValue e) {
      String reason = "One of its rows in the binlog cannot be read: " + e.getMessage() + ".";
      table.gap(order, new Gap(Gap.Kind.SUSPECTED, reason), listener);
    }
  }

  private void cascade(Rows event, Dependent dependent) {
    FollowedTable child = dependent.table;
    if (!isNewTo(child) || child.hasGapIn(order) || isPassedOnBy(dependent.cascade.through())) {
      return;
    }
    boolean told =
        dependent.findParents(
            event,
            values -> {
              reaches(child);
              listener.cascaded(child.name, dependent.columns, values, dependent.reason);
            });
    if (!told) {
      gap(child, dependent.reason);
    }
  }

  /** The pipeline hands what it repairs in a followed table on to that table's children. */
  private boolean isPassedOnBy(@Nullable TableName between) {
    FollowedTable table = between == null ? null : tables.get(between);
    return table != null && isNewTo(table);
  }
}
