package dev.laketail.bench;

import java.io.IOException;

/** A pipeline that follows one database. */
interface Contender {
  /** Makes sure that the server keeps the log from here on, for the changes phase. */
  void holdLog() throws IOException, InterruptedException;

  /**
   * Runs the pipeline in a process of its own and checks what it wrote.
   *
   * @throws BenchmarkFailure if the process fails or its rows are wrong
   */
  Result run(Work work) throws IOException, InterruptedException;
}
