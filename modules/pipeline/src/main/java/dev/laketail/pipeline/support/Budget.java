package dev.laketail.pipeline.support;

/**
 * How the process's heap is shared out. Only threads hold buffers, and there is a fixed number of
 * them, so memory does not grow with the number of tables or the size of a transaction.
 *
 * @param workers the threads of each stage
 * @param bufferBytes the rows that a thread gathers before it writes or spills them
 * @param roundBytes the changes after which a round ends early, so that a backlog is written while
 *     more of it is read
 * @param largeRowBytes the size from which a row is given the heap to itself
 * @param shardedRows the size from which a table's keys are split into shards
 */
public record Budget(
    int workers, int bufferBytes, long roundBytes, int largeRowBytes, long shardedRows) {

  /** What the objects around a buffered row take. */
  public static final int ROW_OVERHEAD_BYTES = 96;

  public static Budget ofThisProcess(int connections) {
    long heap = Runtime.getRuntime().maxMemory();
    int cores = Runtime.getRuntime().availableProcessors();
    int workers = (int) Math.max(1, Math.min(Math.min(cores, 16), heap / (192 << 20)));
    long buffer = Math.min(64 << 20, heap / 24 / Math.max(workers, connections));
    return new Budget(workers, (int) buffer, 64 << 20, (int) Math.min(heap / 16, 1 << 30), 200_000);
  }
}
