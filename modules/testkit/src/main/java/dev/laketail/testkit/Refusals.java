package dev.laketail.testkit;

import dev.laketail.core.LaketailException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;

/** Checks how a call fails. */
public final class Refusals {
  private Refusals() {}

  /** Returns the failure's stack trace, which is the most that a user can be shown. */
  public static String assertFails(Runnable call, String kind, String... words) {
    try {
      call.run();
    } catch (LaketailException failure) {
      if (!failure.kind().name().equals(kind)
          || !List.of(words).stream().allMatch(failure.getMessage()::contains)) {
        throw new AssertionError(
            "Expected %s with %s, and got %s: %s"
                .formatted(kind, List.of(words), failure.kind(), failure.getMessage()),
            failure);
      }
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      return trace.toString();
    }
    throw new AssertionError("Expected " + kind + ", and the call succeeded.");
  }
}
