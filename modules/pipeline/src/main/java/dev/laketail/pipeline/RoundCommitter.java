package dev.laketail.pipeline;

import dev.laketail.core.source.Position;
import dev.laketail.pipeline.capture.Delivery;
import dev.laketail.pipeline.capture.Round;
import dev.laketail.pipeline.derive.Handover;
import dev.laketail.pipeline.support.Tasks;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/**
 * Commits one round while the next is read: its bronze tables, then the checkpoint, then the
 * acknowledgement. A crash in between replays the round, and each table drops what it has.
 */
final class RoundCommitter {
  private final CheckpointTable checkpoints;
  private final FollowedTables tables;
  private final Stages stages;
  private Future<?> last = CompletableFuture.completedFuture(true);

  RoundCommitter(CheckpointTable checkpoints, FollowedTables tables, Stages stages) {
    this.checkpoints = checkpoints;
    this.tables = tables;
    this.stages = stages;
  }

  /** Waits for the round before, which is what stops reading when the lake is slow. */
  void start(Round round, Checkpoint next, Consumer<Position> acknowledge) {
    await();
    last =
        stages
            .capturing()
            .submit(
                () -> {
                  try {
                    commit(round, next, acknowledge);
                  } catch (RuntimeException | Error e) {
                    stages.workshop().control().fail(e);
                    throw e;
                  }
                });
  }

  /** Fails as the last round did, now and ever after. */
  void await() {
    Tasks.join(last);
  }

  private void commit(Round round, Checkpoint next, Consumer<Position> acknowledge) {
    Map<TableRun, Handover> handovers = new ConcurrentHashMap<>();
    Tasks.forEach(
        round.deliveries(),
        stages.capturing(),
        (Delivery delivery) ->
            handovers.put(
                tables.runOf(delivery.table()), delivery.commit(stages.workshop().budget())));
    checkpoints.store(next);
    acknowledge.accept(round.end());
    handovers.forEach(TableRun::take);
    stages.head().captured(round.end());
    tables.runs().stream().filter(run -> !run.hasBegun()).forEach(TableRun::wake);
  }
}
