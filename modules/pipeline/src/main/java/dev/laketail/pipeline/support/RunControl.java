package dev.laketail.pipeline.support;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Tells a run's threads when to stop, and brings the first failure of any to the main one. */
public final class RunControl {
  private final CountDownLatch stopped = new CountDownLatch(1);
  private final AtomicReference<Throwable> failure = new AtomicReference<>();
  private final ReadWriteLock lakeInUse = new ReentrantReadWriteLock();

  public void stop() {
    stopped.countDown();
  }

  public boolean isStopping() {
    return stopped.getCount() == 0;
  }

  /** Ends work that the next run can take up again. */
  public void cancelIfStopping() {
    if (isStopping()) {
      throw new CancellationException("the run is stopping");
    }
  }

  public void rethrowFailure() {
    Throwable first = failure.get();
    if (first != null) {
      throw Tasks.unchecked(first);
    }
  }

  public boolean hasFailed() {
    return failure.get() != null;
  }

  /** Does work whose failure ends the run. */
  public void guard(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException | Error e) {
      if (!isStopping() || !(e instanceof CancellationException)) {
        fail(e);
      }
    }
  }

  public void fail(Throwable cause) {
    failure.compareAndSet(null, cause);
    stop();
  }

  /** Waits, unless the run stops first. */
  public void pause(Duration time) {
    try {
      stopped.await(time.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      throw Tasks.interrupted();
    }
  }

  /**
   * Lets a thread that may be stuck in the source for long touch the lake, unless the run is
   * stopping. So the run can end without waiting for such a thread.
   */
  public void useLake(Runnable work) {
    lakeInUse.readLock().lock();
    try {
      cancelIfStopping();
      work.run();
    } finally {
      lakeInUse.readLock().unlock();
    }
  }

  /** Stops, and returns when no thread is or will be inside {@link #useLake}. */
  public void stopAndReleaseLake() {
    lakeInUse.writeLock().lock();
    try {
      stop();
    } finally {
      lakeInUse.writeLock().unlock();
    }
  }
}
