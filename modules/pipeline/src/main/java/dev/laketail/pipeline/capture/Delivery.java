package dev.laketail.pipeline.capture;

import dev.laketail.core.Change;
import dev.laketail.core.source.Position;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.bronze.BronzeWriter;
import dev.laketail.pipeline.bronze.ChangeLog;
import dev.laketail.pipeline.bronze.Pause;
import dev.laketail.pipeline.derive.Handover;
import dev.laketail.pipeline.support.Budget;
import dev.laketail.pipeline.support.Groups;
import org.jspecify.annotations.Nullable;

/**
 * What a round has for one bronze table.
 *
 * @param end the round's end, up to which the table is complete with it
 * @param micros the commit time of the last change, or zero if there are only markers
 */
public record Delivery(
    BronzeTable table,
    ChangeLog records,
    long changes,
    Position end,
    long micros,
    BronzeState.Shape shape,
    @Nullable Pause gap) {

  /** Commits it to bronze, and passes the records on. */
  public Handover commit(Budget budget) {
    BronzeWriter writer = table.newBatch(shape);
    Groups<Change> groups = Groups.ofChanges(budget, writer::append);
    records.forEach(groups);
    groups.flush();
    BronzeState.Log last = table.state().log();
    BronzeState.Log log =
        new BronzeState.Log(
            writer.batch(),
            last.order() > end.order() ? last.position() : end,
            last.changes() + changes,
            micros == 0 ? last.micros() : micros);
    table.commit(writer, state -> state.withLog(shape, log).withGap(gap));
    return new Handover(last.batch(), log.batch(), records);
  }
}
