package dev.laketail.pipeline.capture;

import dev.laketail.core.LaketailException;
import dev.laketail.core.source.Source;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.support.Budget;
import dev.laketail.pipeline.support.RunControl;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What the copies of a run share.
 *
 * @param helpers the threads that read chunks
 * @param givesUp whether a source that stays away ends the run
 * @param catchUp returns when the lake knows of all that has happened at the source
 */
public record CopySite(
    Source source,
    CopyLimits limits,
    Executor helpers,
    Budget budget,
    RunControl control,
    @Nullable String hashKey,
    boolean givesUp,
    Runnable catchUp) {

  /** Whether a read has failed only because its table has changed, so that another may succeed. */
  public boolean mayRetry(LaketailException failure, BronzeState before, BronzeTable table) {
    if (failure.kind() == LaketailException.Kind.COPY_OUTDATED) {
      control.pause(Backoff.delay(0));
      return true;
    }
    if (failure.kind() != LaketailException.Kind.TABLE) {
      return false;
    }
    catchUp.run();
    return !table.state().shape().equals(before.shape());
  }

  @Override
  public String toString() {
    return "copies from " + source.describe(); // The hash key is a secret.
  }
}
