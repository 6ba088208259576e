package dev.laketail.bench;

/**
 * What a contender has to carry over in one phase.
 *
 * @param written the rows inserted or updated
 */
record Work(Phase phase, long written, long deleted) {
  long rows() {
    return written + deleted;
  }
}
