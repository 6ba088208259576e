package dev.laketail.pipeline;

import dev.laketail.core.LaketailException;
import dev.laketail.core.source.Position;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.bronze.Pause;
import dev.laketail.pipeline.capture.TableCopy;
import dev.laketail.pipeline.derive.DeriveRules;
import dev.laketail.pipeline.derive.Deriver;
import dev.laketail.pipeline.derive.Handover;
import dev.laketail.pipeline.support.RunControl;
import dev.laketail.pipeline.support.Tasks;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One followed table: it passes between copying and deriving, one of them at a time. */
final class TableRun {
  private static final Logger LOG = LoggerFactory.getLogger(TableRun.class);

  /** Beyond this, derive is far behind and reads bronze, so that spills do not fill the disk. */
  private static final int MAX_HANDOVERS = 16;

  private final BronzeTable bronze;
  private final Stages stages;
  private final Deriver deriver;
  private final TableCopy copy;
  private final List<Handover> handovers = new ArrayList<>();
  private boolean started;
  private boolean copying;
  private boolean deriving;
  private boolean newWork;
  private volatile boolean begun;
  private volatile @Nullable String blocked;
  private @Nullable Pause reported;

  TableRun(BronzeTable bronze, DeriveRules rules, Stages stages) {
    this.bronze = bronze;
    this.stages = stages;
    this.deriver = new Deriver(bronze, rules, stages.workshop());
    this.copy = new TableCopy(bronze, deriver, stages.copySite());
  }

  BronzeTable bronze() {
    return bronze;
  }

  /** Comes once the log is being captured for the table. */
  synchronized void start() {
    started = true;
    if (bronze.state().copy().begin() == null) {
      copy(copy::snapshot);
    } else {
      wake();
    }
  }

  /** Whether silver and history have begun, or cannot in this run. */
  boolean hasBegun() {
    return begun;
  }

  synchronized boolean mayHaveCopiedBeyond(Position position) {
    Long begin = bronze.state().copy().begin();
    return (begin == null || copying) ? copy.hasStarted() : begin > position.order();
  }

  /** Two threads that each hold a few copies of such a row would not fit the heap. */
  boolean hasLargeRows() {
    return bronze.state().totals().largestRowBytes() >= stages.workshop().budget().largeRowBytes();
  }

  synchronized void take(Handover handover) {
    if (handovers.size() == MAX_HANDOVERS || !begun) {
      dropHandovers();
    }
    handovers.add(handover);
    wake();
  }

  synchronized void wake() {
    newWork = true;
    if (started && !copying && !deriving && blocked == null) {
      deriving = true;
      stages.startDeriving(this::derive);
    }
  }

  /** Returns when derive has nothing more to do. */
  synchronized void awaitDerived() {
    try {
      while (deriving) {
        wait();
      }
    } catch (InterruptedException e) {
      throw Tasks.interrupted();
    }
  }

  TableStatus status() {
    return StatusReader.statusOf(bronze.state(), deriver.progress(), copy.copiedRows());
  }

  /** Says why the source refused to be read in this run, if it did and nothing else explains it. */
  Checkpoint.@Nullable Blocked blocked() {
    String problem = blocked;
    return problem == null || bronze.state().pause() != null
        ? null
        : new Checkpoint.Blocked(bronze.definition().source().name(), problem);
  }

  /** Lets derive finish what it has, and starts nothing more. */
  synchronized void finish() {
    awaitDerived();
    started = false;
  }

  synchronized void close(boolean durably) {
    dropHandovers();
    deriver.close(durably);
  }

  private synchronized void copy(Runnable read) {
    copying = true;
    stages.startCopying(
        () -> {
          try {
            read.run();
          } catch (LaketailException e) {
            if (e.kind() != LaketailException.Kind.TABLE) {
              throw e;
            }
            LOG.warn("{}", e.getMessage());
            blocked = e.getMessage();
            begun = true;
          }
          copied();
        });
  }

  private synchronized void copied() {
    copying = false;
    Long begin = bronze.state().copy().begin();
    if (begin != null) {
      stages.awaitedOrders().add(begin);
    }
    wake();
  }

  /** Does one pass and queues again, so that a busy table does not starve the others. */
  private void derive() {
    List<Handover> taken = takeHandovers();
    long capturedOrder = stages.capturedOrder();
    RunControl control = stages.workshop().control();
    if (!control.hasFailed()) {
      control.guard(() -> handle(advance(capturedOrder, taken)));
    }
    control.guard(() -> taken.forEach(handover -> handover.changes().close()));
    derived();
  }

  private Deriver.Outcome advance(long capturedOrder, List<Handover> taken) {
    if (!hasLargeRows()) {
      return deriver.advance(capturedOrder, taken);
    }
    synchronized (stages) {
      return deriver.advance(capturedOrder, taken);
    }
  }

  private synchronized List<Handover> takeHandovers() {
    List<Handover> taken = List.copyOf(handovers);
    handovers.clear();
    newWork = false;
    return taken;
  }

  private void handle(Deriver.Outcome outcome) {
    BronzeState state = bronze.state();
    Pause pause = state.pause();
    if (pause != null && !pause.equals(reported)) {
      LOG.warn("{}", StatusReader.describe(state, pause));
      reported = pause;
    }
    if (outcome instanceof Deriver.NeedsRows needs) {
      copy(() -> copy.readAgain(needs.keys()));
    } else if (outcome instanceof Deriver.Done) {
      begun = true;
    } else if (state.copy().begin() != null) {
      stages.awaitedOrders().add(state.copy().begin());
    }
  }

  private synchronized void derived() {
    deriving = false;
    if (newWork) {
      wake();
    }
    notifyAll();
  }

  private void dropHandovers() {
    handovers.forEach(handover -> handover.changes().close());
    handovers.clear();
  }
}
