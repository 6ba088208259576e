package dev.laketail.pipeline.repair;

import dev.laketail.core.Op;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Reference;
import dev.laketail.core.source.Source;
import dev.laketail.pipeline.bronze.ChangeLog;
import dev.laketail.pipeline.derive.Differences;
import dev.laketail.pipeline.derive.Picker;
import dev.laketail.pipeline.derive.Workshop;
import dev.laketail.pipeline.schema.Column;
import dev.laketail.pipeline.schema.Layout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Appends what a re-read has found to differ to bronze, at the head of the log. */
final class Repairer {
  private static final int LARGE_TABLE_ROWS = 1000;
  private static final int MAX_PASSED_VALUES = 50_000;

  private final LiveTable table;
  private final Reread reread;
  private final Workshop workshop;
  private final Source source;
  private final TableName name;
  private final Set<TableName> reached = new HashSet<>();

  Repairer(LiveTable table, Reread reread, Workshop workshop, Source source) {
    this.table = table;
    this.reread = reread;
    this.workshop = workshop;
    this.source = source;
    this.name = table.bronze().state().table();
  }

  /** The tables that the repair's changes may have cascaded to. */
  Set<TableName> reached() {
    return reached;
  }

  /**
   * Repairs the table, or returns null if that needs a person's consent.
   *
   * @param keys the only ones that were read, or null for all
   * @param closes the last gap that was known before the read began
   */
  @Nullable Repair run(@Nullable List<byte[]> keys, long closes) {
    List<Integer> slots = reread.layout().read().stream().map(Column::slot).toList();
    try (Differences differences = new Differences(reread.shadow(), slots, workshop)) {
      if (keys != null) {
        keys.forEach(differences::suspect);
      } else if (!findAll(differences)) {
        return null;
      }
      List<Reference> references = source.referencesTo(name);
      AtomicReference<Repair> repair = new AtomicReference<>();
      do {
        table.awaitDerived(source.headOrder());
        reread.followDerive();
      } while (!table.atHead(
          head ->
              head.round().isSettled(name)
                  && repair.compareAndSet(null, append(head, differences, references, closes))));
      return repair.get();
    }
  }

  private boolean findAll(Differences differences) {
    reread.followDerive();
    long rows =
        reread.withLake(
            lake -> {
              reread.follow(lake.progress().batch());
              differences.findAll(lake);
              return lake.progress().rows();
            });
    if (rows < LARGE_TABLE_ROWS
        || differences.surplus() * 10 <= rows
        || table.bronze().state().gaps().mayDeleteMuch()) {
      return true;
    }
    String objection =
        String.format(
            Locale.ROOT,
            "Its repair would delete %,d of %,d rows, and nothing in the log explains that.",
            differences.surplus(),
            rows);
    workshop
        .control()
        .useLake(
            () ->
                table
                    .bronze()
                    .commit(state -> state.withGaps(gaps -> gaps.objecting(objection, false))));
    return false;
  }

  private Repair append(
      LiveTable.Head head, Differences differences, List<Reference> references, long closes) {
    try (ChangeLog changes = new ChangeLog(workshop.spillFolder())) {
      Map<Op, Long> counts = new HashMap<>();
      reread.withLake(
          lake -> {
            reread.follow(lake.progress().batch());
            differences.emit(
                lake,
                change -> {
                  counts.merge(change.op(), 1L, Long::sum);
                  changes.add(change);
                });
            return lake;
          });
      boolean inDoubt = table.bronze().state().gaps().isInDoubt();
      if ((inDoubt || !counts.isEmpty()) && !references.isEmpty()) {
        // References go by today's names, which the lake may not have.
        boolean told = !inDoubt && references.equals(source.referencesTo(name));
        references.forEach(reference -> passOn(reference, changes, told, head));
        head.commit(); // First, or a crash between the two would lose the children's gaps.
      }
      head.round().repair(head.position(), reread.readMicros(), name, changes, closes);
      return new Repair(
          counts.getOrDefault(Op.INSERT, 0L),
          counts.getOrDefault(Op.UPDATE, 0L),
          counts.getOrDefault(Op.DELETE, 0L));
    }
  }

  /** What the log did not tell of this table, it did not tell of its children either. */
  private void passOn(Reference reference, ChangeLog changes, boolean told, LiveTable.Head head) {
    Layout layout = reread.layout();
    List<Column> columns =
        reference.parentColumns().stream()
            .map(layout::find)
            .filter(column -> column != null && !column.isProtected())
            .toList();
    Picker picker = new Picker(columns.stream().map(Column::slot).toList());
    List<byte[]> values = new ArrayList<>();
    AtomicBoolean known =
        new AtomicBoolean(
            told && !columns.isEmpty() && columns.size() == reference.parentColumns().size());
    changes.forEach(
        change -> {
          byte[] before = change.before() == null ? null : picker.pick(change.before());
          byte[] after = change.after() == null ? null : picker.pick(change.after());
          if (change.op() == Op.TRUNCATE || values.size() > MAX_PASSED_VALUES) {
            known.set(false);
          } else if (!Arrays.equals(before, after)) {
            Stream.of(before, after).filter(Objects::nonNull).forEach(values::add);
          }
        });
    if (!known.get() || !values.isEmpty()) {
      reached.add(reference.child());
      head.round()
          .cascadedAt(
              head.position(),
              reference.child(),
              reference.columns(),
              known.get() ? values : null,
              "A repair of %s found changes that a foreign key may have carried over to it."
                  .formatted(name));
    }
  }
}
