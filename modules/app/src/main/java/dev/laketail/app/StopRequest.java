package dev.laketail.app;

import dev.laketail.pipeline.Pipeline;
import org.jspecify.annotations.Nullable;

/** Carries a signal to the pipeline, also when it comes before there is one. */
final class StopRequest {
  private boolean made;
  private @Nullable Pipeline running;

  synchronized void make() {
    made = true;
    if (running != null) {
      running.stop();
    }
  }

  synchronized boolean isMade() {
    return made;
  }

  void run(Pipeline pipeline, boolean once) {
    synchronized (this) {
      if (made) {
        return;
      }
      running = pipeline;
    }
    try {
      pipeline.run(once);
    } finally {
      synchronized (this) {
        running = null;
      }
    }
  }
}
