package dev.laketail.pipeline;

import dev.laketail.core.LaketailException;
import dev.laketail.core.source.Position;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeState.Link;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.capture.Cascaded;
import dev.laketail.pipeline.capture.TableCopy;
import dev.laketail.pipeline.derive.DeriveProgress;
import dev.laketail.pipeline.derive.DeriveRules;
import dev.laketail.pipeline.derive.Deriver;
import dev.laketail.pipeline.derive.Handover;
import dev.laketail.pipeline.repair.LiveTable;
import dev.laketail.pipeline.schema.Protection;
import dev.laketail.pipeline.support.RunControl;
import dev.laketail.pipeline.support.Tasks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One followed table: it passes between copying and deriving, one of them at a time. */
final class TableRun implements LiveTable {
  private static final Logger LOG = LoggerFactory.getLogger(TableRun.class);

  /** Beyond this, derive is far behind and reads bronze, so that spills do not fill the disk. */
  private static final int MAX_HANDOVERS = 16;

  /** How long the log stands still for this table's derive, so that a repair can be appended. */
  private static final Duration HEAD_PATIENCE = Duration.ofSeconds(5);

  private static final Duration COPY_RETRY = Duration.ofMinutes(1);
  private static final int WAIT_MILLIS = 50;

  private final BronzeTable bronze;
  private final Stages stages;
  private final RunControl control;
  private final Deriver deriver;
  private final TableCopy copy;
  private final Cascaded cascaded;
  private final List<Handover> handovers = new ArrayList<>();
  private volatile TablePlan plan;

  private boolean started;
  private boolean copying;
  private boolean deriving;
  private boolean lent;
  private int borrowers;
  private boolean newWork;
  private long passesBegun;
  private long passesDone;
  private volatile boolean begun;
  private volatile @Nullable Blocked blocked;
  private List<String> reported = List.of();

  /** Why the source refused to be read, when, and what the table was like then. */
  private record Blocked(String problem, long nanos, BronzeState.Shape shape) {}

  TableRun(BronzeTable bronze, TablePlan plan, Stages stages) {
    this.bronze = bronze;
    this.plan = plan;
    this.stages = stages;
    this.control = stages.workshop().control();
    Protection protection = plan.definition().protection();
    if (!protection.equals(bronze.definition().protection())) {
      bronze.commit(state -> state.withProtection(protection));
    }
    this.deriver = new Deriver(bronze, this::rulesOf, stages.workshop());
    this.copy = new TableCopy(bronze, deriver, stages.copySite());
    this.cascaded = new Cascaded(!bronze.state().gaps().isOpen());
  }

  @Override
  public BronzeTable bronze() {
    return bronze;
  }

  @Override
  public Cascaded cascaded() {
    return cascaded;
  }

  @Override
  public DeriveRules rulesOf(BronzeState state) {
    return plan.rules(state);
  }

  @Override
  public long serverChanges() {
    return stages.head().serverChanges().get();
  }

  TablePlan plan() {
    return plan;
  }

  void replan(TablePlan next) {
    plan = next;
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

  /** Tries a copy that was refused again, if the table has changed or some time has passed. */
  synchronized void retryCopy() {
    Blocked last = blocked;
    BronzeState.Shape shape = bronze.state().shape();
    if (started
        && last != null
        && !copying
        && !deriving
        && !lent
        && shape.link() == Link.FOLLOWED
        && (!shape.equals(last.shape())
            || System.nanoTime() - last.nanos() > COPY_RETRY.toNanos())) {
      blocked = null;
      begun = false;
      start();
    }
  }

  /** Whether silver and history have begun, or cannot for now. */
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
    if (started && !copying && !deriving && borrowers == 0 && blocked == null) {
      deriving = true;
      stages.startDeriving(this::derive);
    }
  }

  /** Returns when derive has nothing more to do. */
  synchronized void awaitIdle() {
    while (deriving) {
      waitBriefly();
    }
  }

  @Override
  public void awaitDerived(long order) {
    stages.head().awaitCaptured(order);
    synchronized (this) {
      long pass = passesBegun + 1;
      wake();
      while (blocked == null && (passesDone < pass || !begun)) {
        control.cancelIfStopping();
        waitBriefly();
      }
    }
  }

  @Override
  public <T> T withDeriver(Function<Deriver, T> work) {
    try {
      borrow();
      List<T> result = new ArrayList<>();
      try {
        control.useLake(() -> result.add(work.apply(deriver)));
      } finally {
        giveBack();
      }
      return result.get(0);
    } finally {
      synchronized (this) {
        if (--borrowers == 0 && newWork) {
          wake();
        }
      }
    }
  }

  @Override
  public boolean atHead(Predicate<Head> work) {
    return stages.head().run(head -> isLevelSoon() && work.test(head));
  }

  TableStatus status() {
    return StatusReader.statusOf(bronze.state(), deriver.progress(), copy.copiedRows());
  }

  /** Says why the source refused to be read in this run, if it did and nothing else explains it. */
  @Nullable String refusal() {
    Blocked found = blocked;
    return found == null || StatusReader.problemOf(bronze.state()) != null ? null : found.problem();
  }

  /** Lets derive finish what it has, and starts nothing more. */
  synchronized void finish() {
    awaitIdle();
    started = false;
  }

  synchronized void close(boolean durably) {
    dropHandovers();
    deriver.close(durably);
  }

  private synchronized void borrow() {
    borrowers++;
    while (deriving || copying || lent) {
      control.cancelIfStopping();
      waitBriefly();
    }
    lent = true;
  }

  private synchronized void giveBack() {
    lent = false;
    notifyAll();
  }

  private synchronized boolean isLevelSoon() {
    long deadline = System.nanoTime() + HEAD_PATIENCE.toNanos();
    while (deriving && System.nanoTime() - deadline < 0) {
      waitBriefly();
    }
    DeriveProgress progress = deriver.progress();
    return !deriving
        && borrowers == 0
        && progress != null
        && progress.batch() >= bronze.state().log().batch();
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
            LOG.warn(
                "{}",
                Objects.requireNonNullElse(StatusReader.problemOf(bronze.state()), e.getMessage()));
            blocked = new Blocked(e.getMessage(), System.nanoTime(), bronze.state().shape());
            begun = true;
          }
          copied();
        });
  }

  private synchronized void copied() {
    copying = false;
    Long begin = bronze.state().copy().begin();
    if (begin != null) {
      stages.head().awaitedOrders().add(begin);
    }
    wake();
  }

  /** Does one pass and queues again, so that a busy table does not starve the others. */
  private void derive() {
    List<Handover> taken = beginPass();
    long capturedOrder = stages.head().capturedOrder();
    if (!control.hasFailed()) {
      control.guard(() -> handle(advance(capturedOrder, taken)));
    }
    control.guard(() -> taken.forEach(handover -> handover.changes().close()));
    endPass();
  }

  private Deriver.Outcome advance(long capturedOrder, List<Handover> taken) {
    if (!hasLargeRows()) {
      return deriver.advance(capturedOrder, taken);
    }
    synchronized (stages) {
      return deriver.advance(capturedOrder, taken);
    }
  }

  private synchronized List<Handover> beginPass() {
    List<Handover> taken = List.copyOf(handovers);
    handovers.clear();
    newWork = false;
    passesBegun++;
    return taken;
  }

  private void handle(Deriver.Outcome outcome) {
    BronzeState state = bronze.state();
    List<String> notices = StatusReader.noticesOf(state);
    notices.stream()
        .filter(notice -> !reported.contains(notice))
        .forEach(notice -> LOG.warn("{}", notice));
    reported = notices;
    if (outcome instanceof Deriver.NeedsRows needs) {
      copy(() -> copy.readAgain(needs.keys()));
    } else if (outcome instanceof Deriver.Done) {
      begun = true;
    } else if (state.copy().begin() != null) {
      stages.head().awaitedOrders().add(state.copy().begin());
    }
  }

  private synchronized void endPass() {
    deriving = false;
    passesDone++;
    if (newWork) {
      wake();
    }
    notifyAll();
  }

  @SuppressWarnings("WaitNotInLoop") // Its callers loop.
  private synchronized void waitBriefly() {
    try {
      wait(WAIT_MILLIS);
    } catch (InterruptedException e) {
      throw Tasks.interrupted();
    }
  }

  private void dropHandovers() {
    handovers.forEach(handover -> handover.changes().close());
    handovers.clear();
  }
}
