package dev.laketail.pipeline.capture;

import dev.laketail.core.Cells;
import dev.laketail.core.Change;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.source.Position;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.bronze.BronzeWriter;
import dev.laketail.pipeline.bronze.ChangeLog;
import dev.laketail.pipeline.bronze.Gaps;
import dev.laketail.pipeline.derive.Handover;
import dev.laketail.pipeline.schema.Layout;
import dev.laketail.pipeline.support.Budget;
import dev.laketail.pipeline.support.Groups;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a round has for one bronze table.
 *
 * @param end up to where the table is complete with it
 * @param micros the commit time of the last change, or zero if the log had none
 * @param gaps opens and closes those of this round
 */
public record Delivery(
    BronzeTable table,
    ChangeLog records,
    long changes,
    Position end,
    long micros,
    BronzeState.Shape shape,
    UnaryOperator<Gaps> gaps) {

  /** Commits it to bronze, and passes the records on. */
  public Handover commit(Budget budget) {
    BronzeState stored = table.state();
    Layout layout = Layout.of(stored.definition(), shape.versions());
    table.adopt(layout);
    BronzeWriter writer = table.newBatch(layout);
    Groups<Change> groups = Groups.ofChanges(budget, writer::append);
    boolean widens = layout.doubled().size() > stored.layout().doubled().size();
    records.forEach(widens ? change -> groups.accept(doubled(change, layout.doubled())) : groups);
    groups.flush();
    BronzeState.Log last = stored.log();
    BronzeState.Log log =
        new BronzeState.Log(
            writer.batch(),
            last.order() > end.order() ? last.position() : end,
            last.changes() + changes,
            micros == 0 ? last.micros() : micros);
    table.commit(writer, state -> state.withLog(shape, log).withGaps(gaps));
    return new Handover(last.batch(), log.batch(), records);
  }

  /** The round's first rows may be from before a float became a double. */
  private static Change doubled(Change change, List<Integer> slots) {
    return new Change(
        change.op(),
        change.stamp(),
        change.rowOrder(),
        doubled(change.before(), slots),
        doubled(change.after(), slots));
  }

  private static byte @Nullable [] doubled(byte @Nullable [] row, List<Integer> slots) {
    if (row == null) {
      return null;
    }
    RowBuilder wide = new RowBuilder();
    for (int slot = 0, at = 0; at < row.length; slot++, at = Cells.next(row, at)) {
      if (slots.contains(slot)
          && Cells.isValue(row, at)
          && Cells.valueLength(row, at) == Float.BYTES) {
        wide.addDouble(Float.intBitsToFloat((int) Cells.longValue(row, at)));
      } else {
        wide.addCell(row, at);
      }
    }
    return wide.build();
  }
}
