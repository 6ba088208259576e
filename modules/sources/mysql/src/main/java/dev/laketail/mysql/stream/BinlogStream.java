package dev.laketail.mysql.stream;

import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.LogListener;
import dev.laketail.core.source.LogStream;
import dev.laketail.core.source.Position;
import dev.laketail.mysql.binlog.Binlog;
import dev.laketail.mysql.binlog.Cursor;
import dev.laketail.mysql.binlog.Group;
import dev.laketail.mysql.binlog.Group.Outcome;
import dev.laketail.mysql.binlog.Groups;
import dev.laketail.mysql.binlog.Place;
import dev.laketail.mysql.value.Codecs;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Follows the binlog over one connection, which the server keeps alive with heartbeats. */
public final class BinlogStream implements LogStream {
  private static final int POLL_MILLIS = 20;

  /** A position is reported after this much. Each event counts a little, whatever it holds. */
  private static final int POLL_BYTES = 256 << 10;

  private static final int EVENT_BYTES = 32;

  private final Binlog binlog;
  private final Groups groups;
  private final Progress progress;
  private final FollowedTables tables;
  private final Consequences consequences;
  private final Guard guard;
  private final PreparedTransactions prepared;
  private @Nullable Delivery delivery;
  private volatile Place reached;
  private long unreportedBytes;
  private long heardNanos = System.nanoTime();

  public BinlogStream(
      Binlog binlog,
      Definitions definitions,
      Codecs codecs,
      Predicate<TableName> inDefaultSchema,
      Cursor from,
      long serverId) {
    this.binlog = binlog;
    this.progress = new Progress(binlog, from);
    this.tables =
        new FollowedTables(definitions.names(), inDefaultSchema, new Readers(binlog, codecs));
    this.consequences = new Consequences(binlog, definitions, tables);
    this.guard = new Guard(binlog, definitions, tables);
    this.prepared = new PreparedTransactions(binlog, from.place());
    this.reached = from.place();
    this.groups = binlog.follow(from.place(), serverId);
    if (from.created() != 0 && groups.created() != from.created()) {
      groups.close();
      throw Binlog.changed();
    }
  }

  /** The last place that the listener was told of. */
  public Place reached() {
    return reached;
  }

  @Override
  public void poll(LogListener listener) {
    long before = unreportedBytes;
    while (unreportedBytes - (delivery == null ? 0 : before) < POLL_BYTES) {
      if (delivery != null) {
        int delivered = delivery.next(listener);
        if (delivered < 0) {
          closeDelivery();
        }
        unreportedBytes += delivered + EVENT_BYTES;
      } else if (groups.await(unreportedBytes == 0 ? POLL_MILLIS : 0)) {
        read(listener);
        unreportedBytes += EVENT_BYTES;
      } else {
        break;
      }
    }
    requireSignOfLife(unreportedBytes > 0);
    if (delivery == null) {
      unreportedBytes = 0;
      if (!groups.place().equals(reached)) {
        if (!groups.place().file().equals(reached.file())) {
          binlog.outwait(groups.created());
          heardNanos = System.nanoTime();
        }
        reached = groups.place();
        listener.reached(progress.at(reached, groups.created()));
      }
    }
  }

  /** The server keeps no position for its readers. */
  @Override
  public void acknowledge(Position position) {}

  @Override
  public void close() {
    closeDelivery();
    groups.close();
  }

  private void read(LogListener listener) {
    Group group = groups.read();
    if (groups.hasEnded()) {
      throw new LaketailException(
          LaketailException.Kind.SOURCE_UNAVAILABLE, "The server stopped sending its binlog.");
    }
    if (group != null) {
      tables.refresh(listener.followed());
      take(group, listener);
    }
  }

  private void take(Group group, LogListener listener) {
    long order = binlog.order(group.start()) + 1;
    boolean isNew = progress.take(group.gtid(), order);
    if (group.outcome() == Outcome.PREPARED) {
      prepared.add(group);
      return;
    }
    Group work = group.outcome() == Outcome.COMMITTED ? group : prepared.remove(group.xid());
    if (!isNew || group.outcome() == Outcome.ROLLS_BACK_PREPARED) {
      return;
    }
    work = work == null ? prepared.search(group.xid()) : work;
    delivery = new Delivery(group, order, tables, progress, listener);
    if (work == null) {
      delivery.gapInAll(
          new Gap(
              Gap.Kind.SUSPECTED,
              "An XA transaction committed whose rows the server has purged from its binlog."));
    } else if (group.gtid() == null && progress.overlaps(order)) {
      delivery.gapInAll(
          new Gap(
              Gap.Kind.LOST, "The server that took over has logged transactions without GTIDs."));
    } else {
      if (work.loss() != null) {
        delivery.gapInAll(work.loss());
      }
      if (!work.effects().isEmpty()) {
        consequences.apply(work.effects(), groups.place(), delivery);
      }
      guard.check(work.tables(), groups.place(), delivery);
      delivery.readRowsOf(work, binlog);
    }
  }

  private void requireSignOfLife(boolean heard) {
    long now = System.nanoTime();
    if (heard) {
      heardNanos = now;
    } else if (now - heardNanos > binlog.patience().toNanos()) {
      throw new LaketailException(
          LaketailException.Kind.SOURCE_UNAVAILABLE,
          "The server has sent nothing, not even a heartbeat, for %d seconds."
              .formatted(binlog.patience().toSeconds()));
    }
  }

  private void closeDelivery() {
    if (delivery != null) {
      delivery.close();
      delivery = null;
    }
  }
}
