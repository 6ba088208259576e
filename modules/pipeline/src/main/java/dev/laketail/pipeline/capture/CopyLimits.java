package dev.laketail.pipeline.capture;

import dev.laketail.pipeline.support.RunControl;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The connections and the rate that all copies of a run share. */
public final class CopyLimits {
  private final Semaphore connections;
  private final long rowsPerSecond;
  private final RunControl control;
  private long nextFreeNanos = System.nanoTime();

  /** A rate of zero is no limit. */
  public CopyLimits(int connections, long rowsPerSecond, RunControl control) {
    this.connections = new Semaphore(connections, true);
    this.rowsPerSecond = rowsPerSecond;
    this.control = control;
  }

  public <T> T withConnection(Supplier<T> read) {
    connections.acquireUninterruptibly();
    try {
      control.cancelIfStopping();
      return read.get();
    } finally {
      connections.release();
    }
  }

  /** How many rows a copy may read between two calls of {@link #pace}. */
  int stride() {
    return rowsPerSecond == 0 ? 1024 : (int) Math.max(1, Math.min(1024, rowsPerSecond / 20));
  }

  void pace(int rows) {
    if (rowsPerSecond > 0) {
      control.pause(Duration.ofNanos(reserve(rows)));
    }
    control.cancelIfStopping();
  }

  private synchronized long reserve(int rows) {
    long now = System.nanoTime();
    long wait = Math.max(0, nextFreeNanos - now);
    nextFreeNanos = now + wait + TimeUnit.SECONDS.toNanos(rows) / rowsPerSecond;
    return wait;
  }
}
