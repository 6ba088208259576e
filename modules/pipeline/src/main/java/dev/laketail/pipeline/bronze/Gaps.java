package dev.laketail.pipeline.bronze;

import dev.laketail.core.Values;
import dev.laketail.core.source.Gap;
import org.jspecify.annotations.Nullable;

/**
 * The times in which the log did not tell everything. They are counted, and a repair closes all
 * that were known when it began.
 *
 * @param repaired the last that is closed
 * @param lastWhole the last that may concern any row
 * @param lastUnexplained the last whose cause is unknown
 * @param reason that of the first open one, or else of the last repaired
 * @param objection why the repair waits for a person
 * @param accepted whether a person has allowed the repair, whatever it deletes
 * @param repairOrder where the last repair stands, which was at {@code repairMicros}
 * @param doubtOrder that of a change which did not fit the rows before it
 */
public record Gaps(
    long count,
    long repaired,
    long lastWhole,
    long lastUnexplained,
    String reason,
    long foundMicros,
    @Nullable String objection,
    boolean accepted,
    long repairOrder,
    long repairMicros,
    long repairedRows,
    long doubtOrder) {
  static final Gaps NONE = new Gaps(0, 0, 0, 0, "", 0, null, false, 0, 0, 0, 0);

  public boolean isOpen() {
    return count > repaired;
  }

  public boolean isNarrow() {
    return lastWhole <= repaired;
  }

  public boolean mayDeleteMuch() {
    return accepted || lastUnexplained <= repaired;
  }

  /** With {@code narrow}, the running pipeline knows which rows it concerns. */
  public Gaps plus(Gap gap, boolean narrow) {
    long next = count + 1;
    boolean foreign = gap.kind() == Gap.Kind.FOREIGN;
    boolean first = !isOpen() || foreign;
    return new Gaps(
        next,
        repaired,
        narrow ? lastWhole : next,
        gap.kind().isExplained() ? lastUnexplained : next,
        first ? gap.reason() : reason,
        first ? Values.nowMicros() : foundMicros,
        foreign ? "If this is the right database, its rows can replace the lake's." : objection,
        accepted && gap.kind().isExplained(),
        repairOrder,
        repairMicros,
        repairedRows,
        doubtOrder);
  }

  /** Asks for a repair, without casting doubt on a cause that is known. */
  public Gaps plusRequest(String why, boolean narrow) {
    return plus(
        new Gap(isOpen() && !isNarrow() ? Gap.Kind.UNLOGGED : Gap.Kind.SUSPECTED, why), narrow);
  }

  /** Whether the log may have written over differences, which the next repair then cannot see. */
  public boolean isInDoubt() {
    return doubtOrder > repairOrder;
  }

  public Gaps doubting(long order) {
    return new Gaps(
        count,
        repaired,
        lastWhole,
        lastUnexplained,
        reason,
        foundMicros,
        objection,
        accepted,
        repairOrder,
        repairMicros,
        repairedRows,
        order);
  }

  public Gaps objecting(@Nullable String why, boolean nowAccepted) {
    return new Gaps(
        count,
        repaired,
        lastWhole,
        lastUnexplained,
        reason,
        foundMicros,
        why,
        nowAccepted,
        repairOrder,
        repairMicros,
        repairedRows,
        doubtOrder);
  }

  public Gaps closed(long upTo, long order, long rows) {
    return new Gaps(
        count,
        upTo,
        lastWhole,
        lastUnexplained,
        reason,
        foundMicros,
        null,
        false,
        order,
        Values.nowMicros(),
        rows,
        doubtOrder);
  }
}
