package dev.laketail.pipeline.derive;

import dev.laketail.lake.Lake;
import dev.laketail.pipeline.support.Budget;
import dev.laketail.pipeline.support.RunControl;
import java.nio.file.Path;
import java.util.concurrent.Executor;

/**
 * What the tables of a run share.
 *
 * @param state this lake's folder of local state
 * @param helpers the threads that work on shards
 */
public record Workshop(Lake lake, Path state, Budget budget, Executor helpers, RunControl control) {
  public Path spillFolder() {
    return state.resolve("spill");
  }

  int shardCount(Keying keying, long expectedRows) {
    return keying.findsRowsByKey() && expectedRows >= budget.shardedRows() ? budget.workers() : 1;
  }

  Path cacheFolder(String table) {
    return state.resolve("tables").resolve(table);
  }
}
