package dev.laketail.pipeline.capture;

import dev.laketail.core.LaketailException;
import dev.laketail.pipeline.support.RunControl;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits longer and longer for a source that is away. */
public final class Backoff {
  private static final Logger LOG = LoggerFactory.getLogger(Backoff.class);
  private static final long FIRST_MILLIS = 100;
  private static final long MAX_MILLIS = 30_000;

  /** About a minute and a half. */
  private static final int ATTEMPTS_IF_LIMITED = 11;

  private final RunControl control;
  private final boolean limited;
  private int failures;

  public Backoff(RunControl control, boolean limited) {
    this.control = control;
    this.limited = limited;
  }

  /** Rethrows the failure unless another try may succeed. */
  public void waitAfter(LaketailException failure) {
    if (failure.kind() != LaketailException.Kind.SOURCE_UNAVAILABLE
        || (limited && failures == ATTEMPTS_IF_LIMITED)) {
      throw failure;
    }
    if (!control.isStopping()) {
      LOG.warn(
          "{} Trying again in {} s.", failure.getMessage(), delay(failures).toMillis() / 1000.0);
    }
    control.pause(delay(failures++));
  }

  static Duration delay(int earlierFailures) {
    return Duration.ofMillis(Math.min(MAX_MILLIS, FIRST_MILLIS << Math.min(earlierFailures, 20)));
  }

  public void succeeded() {
    if (failures > 0) {
      LOG.info("The source is back.");
    }
    failures = 0;
  }
}
