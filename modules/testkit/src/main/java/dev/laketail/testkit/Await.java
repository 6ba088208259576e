package dev.laketail.testkit;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Waits for a state, so that no test has to guess how long something takes. */
public final class Await {
  /** Only a hang should reach this, even on a crowded machine. */
  private static final Duration DEADLINE = Duration.ofMinutes(3);

  private static final long POLL_MILLIS = 25;

  private Await() {}

  /** Returns once the condition holds. An exception from the condition ends the wait. */
  public static void until(String description, Callable<Boolean> condition) {
    long start = System.nanoTime();
    Unchecked.run(
        () -> {
          while (!condition.call()) {
            if (System.nanoTime() - start > DEADLINE.toNanos()) {
              throw new AssertionError("Gave up waiting until " + description + ".");
            }
            Thread.sleep(POLL_MILLIS);
          }
        });
  }
}
