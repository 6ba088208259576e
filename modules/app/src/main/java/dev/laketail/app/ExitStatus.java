package dev.laketail.app;

/** What the process exits with. */
final class ExitStatus {
  static final int SUCCESS = 0;
  static final int PROBLEM_FOUND = 1;
  static final int WRONG_USAGE = 2;
  static final int FAILURE = 3;
  static final int INTERRUPTED = 130;

  private ExitStatus() {}
}
