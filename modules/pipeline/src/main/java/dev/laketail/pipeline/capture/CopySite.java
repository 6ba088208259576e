package dev.laketail.pipeline.capture;

import dev.laketail.core.source.Source;
import dev.laketail.pipeline.support.Budget;
import dev.laketail.pipeline.support.RunControl;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What the copies of a run share.
 *
 * @param helpers the threads that read chunks
 * @param givesUp whether a source that stays away ends the run
 */
public record CopySite(
    Source source,
    CopyLimits limits,
    Executor helpers,
    Budget budget,
    RunControl control,
    @Nullable String hashKey,
    boolean givesUp) {

  @Override
  public String toString() {
    return "copies from " + source.describe(); // The hash key is a secret.
  }
}
