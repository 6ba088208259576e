package dev.laketail.mysql.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.laketail.core.LaketailException;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.function.Executable;

final class Refusals {
  private Refusals() {}

  /** Returns the failure's stack trace, which is the most that a user can be shown. */
  static String assertFails(Executable call, String kind, String... words) {
    LaketailException failure = assertThrows(LaketailException.class, call);
    assertThat(failure.getMessage()).contains(words);
    assertThat(failure.kind()).as(failure.getMessage()).hasToString(kind);
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    return trace.toString();
  }
}
