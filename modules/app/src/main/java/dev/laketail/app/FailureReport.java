package dev.laketail.app;

import dev.laketail.app.text.Failures;
import dev.laketail.core.LaketailException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** What the user is told when a command fails, and the exit status. */
record FailureReport(String message, int exitStatus) {
  static FailureReport of(Throwable failure) {
    List<Throwable> causes = ExceptionUtils.getThrowableList(failure);
    if (causes.stream().anyMatch(OutOfMemoryError.class::isInstance)) {
      return new FailureReport(outOfMemory(), ExitStatus.FAILURE);
    }
    for (Throwable cause : causes) {
      if (cause instanceof LaketailException known) {
        boolean setup = known.kind() == LaketailException.Kind.SETUP;
        return new FailureReport(
            known.getMessage(), setup ? ExitStatus.WRONG_USAGE : ExitStatus.FAILURE);
      }
      if (cause instanceof IOException io) {
        return new FailureReport(
            "Reading or writing failed: %s. Check the path, its permissions and the free space."
                .formatted(Failures.describe(io)),
            ExitStatus.FAILURE);
      }
    }
    // The message of an exception that nobody expected may hold a secret or a row's value.
    return new FailureReport(
        "laketail failed unexpectedly with %s. Run the command with --verbose to see where."
            .formatted(causes.get(causes.size() - 1).getClass().getName()),
        ExitStatus.FAILURE);
  }

  static String outOfMemory() {
    long megabytes = Runtime.getRuntime().maxMemory() >> 20;
    return "laketail ran out of memory with a heap of %s MB. Start it again with JAVA_OPTS=-Xmx%sm."
        .formatted(megabytes, Math.max(512, 2 * megabytes));
  }

  static String stackTrace(Throwable failure) {
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    return trace.toString();
  }
}
