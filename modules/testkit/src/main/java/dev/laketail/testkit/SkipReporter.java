package dev.laketail.testkit;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/**
 * Says which tests were skipped and why, where Maven only counts them, and fails the run for them
 * when CI is true. JUnit finds this class as a service.
 */
public final class SkipReporter implements LauncherSessionListener, TestExecutionListener {
  private final AtomicInteger skipped = new AtomicInteger();

  @Override
  public void launcherSessionOpened(LauncherSession session) {
    session.getLauncher().registerTestExecutionListeners(this);
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    skipped.incrementAndGet();
    String name =
        test.getUniqueIdObject().getSegments().get(1).getValue()
            + (test.isTest() ? "." + test.getLegacyReportingName() : "");
    System.err.println("Skipped " + name + ". " + reason);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
      executionSkipped(test, result.getThrowable().map(Throwable::getMessage).orElse(""));
    }
  }

  @Override
  public void launcherSessionClosed(LauncherSession session) {
    if (skipped.get() > 0 && "true".equals(System.getenv("CI"))) {
      throw new IllegalStateException(
          "With CI=true no test may be skipped; see the reasons above.");
    }
  }
}
