package dev.laketail.app;

import dev.laketail.pipeline.LakeStatus;
import dev.laketail.pipeline.TableStatus;
import java.time.Instant;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Shows a run's progress: redrawn on a terminal, and elsewhere a line now and then. */
final class ProgressTicker implements AutoCloseable {
  private static final long REDRAW_MILLIS = 500;
  private static final long LOG_MILLIS = 10_000;

  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Supplier<LakeStatus> status;
  private final Messages messages;
  private final Progress progress;
  private final Future<?> ticks;
  private long workLogged;

  ProgressTicker(LakeStatus start, Supplier<LakeStatus> status, Messages messages) {
    this.status = status;
    this.messages = messages;
    this.progress = new Progress(start, Instant.now());
    this.workLogged = work(start);
    long period = messages.isTerminal() ? REDRAW_MILLIS : LOG_MILLIS;
    this.ticks = timer.scheduleWithFixedDelay(this::tick, period, period, TimeUnit.MILLISECONDS);
  }

  @Override
  public synchronized void close() {
    ticks.cancel(false);
    timer.shutdown();
    messages.redraw("");
  }

  private synchronized void tick() {
    LakeStatus now = status.get();
    if (timer.isShutdown() || now.tables().isEmpty()) {
      return;
    }
    String line = progress.update(now, Instant.now());
    if (messages.isTerminal()) {
      messages.redraw(line);
    } else if (work(now) != workLogged) {
      workLogged = work(now);
      messages.say(line);
    }
  }

  private static long work(LakeStatus status) {
    return Progress.sum(status.tables(), TableStatus::copiedRows)
        + Progress.sum(status.tables(), TableStatus::changes);
  }
}
