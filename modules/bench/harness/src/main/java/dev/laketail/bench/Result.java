package dev.laketail.bench;

/** One contender's checked run through one phase. */
record Result(Entrant entrant, Work work, Usage usage, long cacheBytes, long lakeBytes) {
  double rowsPerSecond() {
    return work.rows() * 1e9 / usage.elapsed().toNanos();
  }
}
