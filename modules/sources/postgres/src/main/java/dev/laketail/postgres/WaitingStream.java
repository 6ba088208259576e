package dev.laketail.postgres;

import dev.laketail.core.source.LogListener;
import dev.laketail.core.source.LogStream;
import dev.laketail.core.source.Position;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the log of another server until a table follows it. A slot made earlier would hold
 * WAL on a server that may have been reached by mistake.
 */
final class WaitingStream implements LogStream {
  private static final int POLL_MILLIS = 50;

  private final Supplier<Place> latest;
  private final Function<Place, LogStream> open;
  private Place reached;
  private volatile @Nullable LogStream log;

  /** Takes the last head that anyone has asked for, or the start of the slot once there is one. */
  WaitingStream(Place from, Supplier<Place> latest, Function<Place, LogStream> open) {
    this.reached = from;
    this.latest = latest;
    this.open = open;
  }

  @Override
  public void poll(LogListener listener) {
    LogStream opened = log;
    if (opened != null) {
      opened.poll(listener);
      return;
    }
    Place next = latest.get();
    if (!next.slotless()) {
      log = open.apply(next.at(Math.max(next.lsn(), reached.lsn())));
    }
    if (next.lsn() > reached.lsn()) {
      reached = next;
      listener.reached(next.position());
    } else {
      OpenTransactions.pause(POLL_MILLIS);
    }
  }

  @Override
  public void acknowledge(Position position) {
    LogStream opened = log;
    if (opened != null && !Place.of(position).slotless()) {
      opened.acknowledge(position);
    }
  }

  @Override
  public void close() {
    LogStream opened = log;
    if (opened != null) {
      opened.close();
    }
  }
}
