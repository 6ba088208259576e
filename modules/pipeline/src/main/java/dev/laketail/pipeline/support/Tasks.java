package dev.laketail.pipeline.support;

import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Runs work on threads. No thread is ever interrupted, which would close its file channels. */
public final class Tasks {
  /** Helpers that never come, which leaves all work to the caller. */
  public static final Executor ALONE = work -> {};

  private Tasks() {}

  public static ExecutorService pool(String name, int threads) {
    return Executors.newFixedThreadPool(threads, named(name));
  }

  public static ThreadFactory named(String name) {
    return work -> {
      Thread thread = new Thread(work, "laketail-" + name);
      thread.setDaemon(true);
      return thread;
    };
  }

  /** Does the work for each item, here and on the helpers, and fails only once all have ended. */
  public static <T> void forEach(List<T> items, Executor helpers, Consumer<T> work) {
    List<FutureTask<Boolean>> tasks =
        items.stream().map(item -> new FutureTask<>(() -> work.accept(item), true)).toList();
    tasks.stream().skip(1).forEach(helpers::execute);
    tasks.forEach(FutureTask::run);
    Throwable failure = null;
    for (Future<Boolean> task : tasks) {
      try {
        join(task);
      } catch (RuntimeException | Error e) {
        failure = failure == null ? e : failure;
      }
    }
    if (failure != null) {
      throw unchecked(failure);
    }
  }

  /** The same, but starts no more after a failure. */
  public static <T> void untilFailure(List<T> items, Executor helpers, Consumer<T> work) {
    AtomicBoolean failed = new AtomicBoolean();
    forEach(
        items,
        helpers,
        item -> {
          try {
            if (!failed.get()) {
              work.accept(item);
            }
          } catch (RuntimeException | Error e) {
            failed.set(true);
            throw e;
          }
        });
  }

  /** Waits for a task and fails as it did. */
  public static void join(Future<?> task) {
    try {
      task.get();
    } catch (ExecutionException e) {
      throw unchecked(e.getCause() == null ? e : e.getCause());
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  public static RuntimeException unchecked(Throwable failure) {
    if (failure instanceof Error error) {
      throw error;
    }
    return failure instanceof RuntimeException runtime
        ? runtime
        : new IllegalStateException(failure);
  }

  public static CancellationException interrupted() {
    Thread.currentThread().interrupt();
    return new CancellationException("interrupted");
  }
}
