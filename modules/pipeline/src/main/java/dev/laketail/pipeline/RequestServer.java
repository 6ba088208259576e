package dev.laketail.pipeline;

import dev.laketail.core.LaketailException;
import dev.laketail.pipeline.Answer.OfTable;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeState.Link;
import dev.laketail.pipeline.bronze.Gaps;
import dev.laketail.pipeline.repair.Mender;
import dev.laketail.pipeline.repair.Repair;
import dev.laketail.pipeline.support.RunControl;
import dev.laketail.pipeline.support.Tasks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Does commands' work in a running pipeline. */
final class RequestServer {
  private static final Duration POLL = Duration.ofMillis(200);

  private final FollowedTables tables;
  private final CheckpointTable checkpoints;
  private final Upkeep upkeep;
  private final Stages stages;
  private final RunControl control;

  RequestServer(FollowedTables tables, CheckpointTable checkpoints, Upkeep upkeep, Stages stages) {
    this.checkpoints = checkpoints;
    this.tables = tables;
    this.upkeep = upkeep;
    this.stages = stages;
    this.control = stages.workshop().control();
  }

  /** Takes requests until the run stops. A command that still waits posts its request again. */
  void listen() {
    Mailbox mailbox = new Mailbox(stages.workshop().lake());
    Set<String> seen = new HashSet<>();
    control.pause(POLL);
    control.useLake(() -> mailbox.remove(mailbox.requests().keySet()));
    while (true) {
      control.pause(POLL);
      control.useLake(
          () -> {
            Map<String, Request> requests = mailbox.requests();
            seen.retainAll(requests.keySet());
            requests.forEach(
                (id, request) -> {
                  if (seen.add(id)) {
                    upkeep.serve(() -> reply(mailbox, id, answer(request)));
                  }
                });
          });
    }
  }

  Answer answer(Request request) {
    try {
      List<TableRun> chosen =
          Requests.select(List.copyOf(tables.runs()), TableRun::bronze, request.tables());
      if (request.kind() == Request.Kind.RESYNC
          || request.kind() == Request.Kind.RESYNC_AND_ACCEPT) {
        stages.copySite().catchUp().run();
        chosen.forEach(
            table -> askForRepair(table, request.kind() == Request.Kind.RESYNC_AND_ACCEPT));
      }
      if (request.kind().needsSource()) {
        stages.copySite().catchUp().run();
      }
      Map<TableRun, OfTable> answers = new ConcurrentHashMap<>();
      Tasks.forEach(chosen, stages.repairing(), table -> answers.put(table, serve(table, request)));
      return new Answer(null, chosen.stream().map(answers::get).toList());
    } catch (LaketailException e) {
      if (e.kind() != LaketailException.Kind.SETUP) {
        throw e;
      }
      return new Answer(e.getMessage(), List.of());
    }
  }

  private void reply(Mailbox mailbox, String id, Answer answer) {
    control.useLake(() -> mailbox.answer(id, answer));
  }

  private void askForRepair(TableRun table, boolean accepts) {
    commit(
        table,
        state ->
            state.withGaps(
                gaps -> {
                  Gaps asked = gaps.plusRequest("A resync was asked for.", false);
                  // A new read may find less to delete, but not another database.
                  return accepts || state.shape().link() == Link.FOLLOWED
                      ? asked.objecting(null, accepts)
                      : asked;
                }));
  }

  private OfTable serve(TableRun table, Request request) {
    Mender mender = upkeep.of(table).mender();
    List<SchemaChange> decided = new ArrayList<>();
    Mender.Checked checked = null;
    Repair repair = null;
    String problem = null;
    try {
      switch (request.kind()) {
        case APPROVE, REJECT ->
            control.useLake(() -> decided.addAll(Reviews.decide(table.bronze(), request)));
        case REBUILD -> rebuild(table, request);
        default -> table.retryCopy();
      }
      table.awaitDerived(0);
      switch (request.kind()) {
        case VERIFY, VERIFY_AND_REPAIR ->
            checked =
                table.refusal() != null
                    ? null
                    : mender.verify(request.kind() == Request.Kind.VERIFY_AND_REPAIR, false);
        case RESYNC, RESYNC_AND_ACCEPT -> repair = table.refusal() != null ? null : mender.resync();
        case REPAIR -> repair = table.refusal() != null ? null : mender.repair();
        case APPROVE -> repair = canRepairNow(table) ? mender.repair() : null;
        default -> {}
      }
      if (checked != null || repair != null) {
        upkeep.of(table).wasRead();
      }
    } catch (LaketailException e) {
      if (e.kind() != LaketailException.Kind.TABLE) {
        throw e;
      }
      problem = e.getMessage();
    }
    TableStatus status = table.status();
    return new OfTable(
        status.table(),
        table.bronze().definition().name(),
        status.phase(),
        status.rows(),
        checked == null ? null : checked.verification(),
        checked == null ? repair : checked.repair(),
        decided,
        Stream.of(problem, table.refusal(), status.problem())
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null));
  }

  /** An approval does not wait for a source that is away. Upkeep repairs when that is back. */
  private boolean canRepairNow(TableRun table) {
    if (table.refusal() != null || !table.bronze().state().gaps().isOpen()) {
      return false;
    }
    Checkpoint checkpoint = checkpoints.current();
    try {
      stages.copySite().source().retention(checkpoint.lakeId(), checkpoint.position());
    } catch (LaketailException unreachable) {
      return false;
    }
    stages.copySite().catchUp().run();
    return true;
  }

  private void rebuild(TableRun table, Request request) {
    TablePlan next = Requests.replanned(table.bronze().state(), table.plan().settings(), request);
    table.withDeriver(
        deriver -> {
          table.replan(next);
          deriver.startAnew();
          return deriver;
        });
  }

  private void commit(TableRun table, UnaryOperator<BronzeState> change) {
    control.useLake(() -> table.bronze().commit(change));
  }
}
