package dev.laketail.pipeline;

import dev.laketail.core.LaketailException;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Source;
import dev.laketail.pipeline.capture.Backoff;
import dev.laketail.pipeline.repair.LiveTable;
import dev.laketail.pipeline.support.RunControl;
import dev.laketail.pipeline.support.Tasks;
import java.time.Duration;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Lets other threads wait for the log, and have work done between two of its transactions. */
final class LogHead {
  private static final Duration POLL = Duration.ofMillis(2);
  private static final int POLLS_PER_REMINDER = 500;

  private final RunControl control;
  private final NavigableSet<Long> awaitedOrders = new ConcurrentSkipListSet<>();
  private final Queue<Errand> errands = new ConcurrentLinkedQueue<>();
  private final AtomicLong serverChanges = new AtomicLong();
  private volatile long capturedOrder;

  /** Work for the log's thread, which completes it once what it added is committed. */
  record Errand(Predicate<LiveTable.Head> work, CompletableFuture<Boolean> done) {}

  LogHead(RunControl control) {
    this.control = control;
  }

  /** A round ends as soon as the log has passed one of these. */
  NavigableSet<Long> awaitedOrders() {
    return awaitedOrders;
  }

  /** Every bronze table is complete up to this order. */
  long capturedOrder() {
    return capturedOrder;
  }

  void captured(Position position) {
    capturedOrder = position.order();
  }

  AtomicLong serverChanges() {
    return serverChanges;
  }

  void awaitCaptured(long order) {
    for (int polls = 0; capturedOrder < order; polls++) {
      if (polls % POLLS_PER_REMINDER == 0) {
        awaitedOrders.add(order); // A lost connection may have taken the last one with it.
      }
      control.pause(POLL);
      control.cancelIfStopping();
    }
  }

  /** Returns when the lake knows of all that has happened at the source, in the log or not. */
  void catchUp(Source source, boolean givesUp) {
    Backoff backoff = new Backoff(control, givesUp);
    awaitCaptured(1); // Until then the source is not attached.
    // What the first audit finds may take effect only at the position that the log had then.
    for (int rounds = 0; rounds < 2; ) {
      try {
        awaitCaptured(source.headOrder());
        run(head -> true);
        rounds++;
      } catch (LaketailException e) {
        control.cancelIfStopping();
        backoff.waitAfter(e);
      }
    }
  }

  boolean run(Predicate<LiveTable.Head> work) {
    Errand errand = new Errand(work, new CompletableFuture<>());
    errands.add(errand);
    while (!errand.done().isDone()) {
      if (control.isStopping() && errands.remove(errand)) {
        control.cancelIfStopping();
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
    Tasks.join(errand.done());
    return errand.done().join();
  }

  @Nullable Errand nextErrand() {
    return errands.poll();
  }

  boolean hasErrands() {
    return !errands.isEmpty();
  }
}
