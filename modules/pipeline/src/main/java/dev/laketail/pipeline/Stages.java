package dev.laketail.pipeline;

import dev.laketail.core.source.Source;
import dev.laketail.lake.Lake;
import dev.laketail.pipeline.capture.CopyLimits;
import dev.laketail.pipeline.capture.CopySite;
import dev.laketail.pipeline.derive.Workshop;
import dev.laketail.pipeline.support.Budget;
import dev.laketail.pipeline.support.RunControl;
import dev.laketail.pipeline.support.Tasks;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The threads of a run. Each stage has its own, so that capture never waits for a table. */
final class Stages implements AutoCloseable {
  private final ExecutorService capturing;
  private final ExecutorService copying;
  private final ExecutorService chunks;
  private final ExecutorService deriving;
  private final ExecutorService shards;
  private final ExecutorService repairing;
  private final ExecutorService serving = Executors.newCachedThreadPool(Tasks.named("serve"));
  private final Workshop workshop;
  private final CopySite copySite;
  private final RunControl control;
  private final LogHead head;

  Stages(
      PipelineSettings settings,
      Source source,
      Lake lake,
      Path state,
      Budget budget,
      RunControl control,
      boolean once) {
    int connections = settings.maxConnections();
    this.capturing = Tasks.pool("capture", budget.workers());
    this.copying = Tasks.pool("copy", connections);
    this.chunks = Tasks.pool("chunk", connections);
    this.deriving = Tasks.pool("derive", budget.workers());
    this.shards = Tasks.pool("shard", budget.workers());
    this.repairing = Tasks.pool("repair", connections);
    this.control = control;
    this.head = new LogHead(control);
    this.workshop = new Workshop(lake, state, budget, shards, control);
    CopyLimits limits = new CopyLimits(connections, settings.maxRowsPerSecond(), control);
    this.copySite =
        new CopySite(
            source,
            limits,
            chunks,
            budget,
            control,
            settings.hashKey(),
            once,
            () -> head.catchUp(source, once));
  }

  Workshop workshop() {
    return workshop;
  }

  CopySite copySite() {
    return copySite;
  }

  ExecutorService capturing() {
    return capturing;
  }

  void startCopying(Runnable work) {
    copying.execute(() -> control.guard(work));
  }

  void startDeriving(Runnable work) {
    deriving.execute(work);
  }

  ExecutorService repairing() {
    return repairing;
  }

  void startRepairing(Runnable work) {
    repairing.execute(() -> control.guard(work));
  }

  /** Starts work that may wait for long, on a thread of its own. */
  void startServing(Runnable work) {
    serving.execute(() -> control.guard(work));
  }

  LogHead head() {
    return head;
  }

  @Override
  public void close() {
    List.of(capturing, copying, chunks, deriving, shards, repairing, serving)
        .forEach(ExecutorService::shutdown);
  }
}
