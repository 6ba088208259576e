package dev.laketail.mysql.binlog;

import dev.laketail.core.LaketailException;
import dev.laketail.core.Op;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rows that a group has not undone: from memory, or else from the server once more. */
public final class GroupRows implements AutoCloseable {
  private final Group group;
  private final @Nullable List<Rows> held;
  private final @Nullable Events events;
  private final RowEvents rowEvents = new RowEvents();
  private int next;

  public GroupRows(Group group, Binlog binlog) {
    this.group = group;
    this.held = group.held();
    this.events = held == null ? binlog.glance(group.start()) : null;
  }

  /** Returns null after the last. The rows are valid until the next call. */
  public @Nullable Rows next() {
    while (next < group.rowEvents()) {
      Rows rows = held != null ? held.get(next) : read(Objects.requireNonNull(events));
      if (!group.isUndone(next++)) {
        return rows;
      }
    }
    return null;
  }

  @Override
  public void close() {
    if (events != null) {
      events.close();
    }
  }

  private Rows read(Events from) {
    for (Event event = from.next(); event != null; event = from.next()) {
      Op op = RowEvents.opOf(event);
      Rows rows = op == null ? null : rowEvents.read(event, op);
      if (rows != null) {
        return rows;
      }
      if (event.type() == Event.TABLE_MAP) {
        rowEvents.map(event);
      }
    }
    throw new LaketailException(
        LaketailException.Kind.SOURCE_UNAVAILABLE, "The server stopped sending its binlog.");
  }
}
