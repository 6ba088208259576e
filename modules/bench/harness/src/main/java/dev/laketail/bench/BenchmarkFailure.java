package dev.laketail.bench;

/** A contender failed or wrote the wrong rows, so its time means nothing. */
final class BenchmarkFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  BenchmarkFailure(String message) {
    super(message);
  }
}
