package dev.laketail.pipeline;

import dev.laketail.core.source.Position;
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
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.ExecutorService;

/** The threads of a run. Each stage has its own, so that capture never waits for a table. */
final class Stages implements AutoCloseable {
  private final ExecutorService capturing;
  private final ExecutorService copying;
  private final ExecutorService chunks;
  private final ExecutorService deriving;
  private final ExecutorService shards;
  private final Workshop workshop;
  private final CopySite copySite;
  private final RunControl control;
  private final NavigableSet<Long> awaitedOrders = new ConcurrentSkipListSet<>();
  private volatile long capturedOrder;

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
    this.control = control;
    this.workshop = new Workshop(lake, state, budget, shards, control);
    CopyLimits limits = new CopyLimits(connections, settings.maxRowsPerSecond(), control);
    this.copySite = new CopySite(source, limits, chunks, budget, control, settings.hashKey(), once);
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

  /** A round ends as soon as the log has passed one of these. */
  NavigableSet<Long> awaitedOrders() {
    return awaitedOrders;
  }

  /** Every bronze table is complete up to this order. */
  long capturedOrder() {
    return capturedOrder;
  }

  void captured(Position position) {
    capturedOrder = position.order();
  }

  @Override
  public void close() {
    List.of(capturing, copying, chunks, deriving, shards).forEach(ExecutorService::shutdown);
  }
}
