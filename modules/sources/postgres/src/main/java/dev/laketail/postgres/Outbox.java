package dev.laketail.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laketail.core.Cells;
import dev.laketail.core.Op;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.LogListener;
import dev.laketail.core.source.Position;
import dev.laketail.postgres.Binding.Missing;
import dev.laketail.postgres.Binding.Tuple;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Passes what was decoded on to a listener, in order. From a row with generated columns on, it
 * holds calls back until the end of the poll, so that one query computes a column for many
 * transactions.
 */
final class Outbox {
  private static final String NOT_COMPUTED =
      "The log leaves out a generated column of %s, and laketail could not compute it.";

  /** A row that is being completed. */
  private static final class Draft {
    private final @Nullable String[] texts;
    private byte[] row;
    private boolean lacksValue;

    private Draft(Tuple tuple) {
      texts = tuple.texts();
      row = tuple.row();
    }
  }

  private record Told(TableName table, Gap gap) {}

  private final Connections connections;
  private final List<Runnable> held = new ArrayList<>();
  private final IdentityHashMap<Missing, List<Draft>> drafts = new IdentityHashMap<>();
  private final Set<Told> gapsInTransaction = new HashSet<>();
  private final RowBuilder builder = new RowBuilder();

  /** The end of the last transaction, if that is held back and no other has begun. */
  private @Nullable Position end;

  /** Whether calls were held back since the last position, so that the next must not wait. */
  private boolean endIsDue;

  Outbox(Connections connections) {
    this.connections = connections;
  }

  void begin(Stamp transaction, LogListener listener) {
    end = null;
    pass(
        () -> {
          gapsInTransaction.clear();
          listener.begin(transaction);
        });
  }

  void change(
      Binding binding, Op op, @Nullable Tuple before, @Nullable Tuple after, LogListener listener) {
    if (binding.missing().isEmpty()) {
      byte[] old = before == null ? null : before.row();
      byte[] row = after == null ? null : after.row();
      pass(() -> listener.change(binding.table(), binding.columns(), op, old, row));
      return;
    }
    Draft old = before == null ? null : draft(binding, before, null);
    Draft row = after == null ? null : draft(binding, after, before);
    held.add(
        () -> {
          if (row != null && row.lacksValue) {
            tellOfRow(binding, row.row, listener);
          } else if (old != null && old.lacksValue && binding.identity().isEmpty()) {
            tell(binding.table(), Gap.Kind.UNLOGGED, NOT_COMPUTED, listener);
          }
          listener.change(
              binding.table(),
              binding.columns(),
              op,
              old == null ? null : old.row,
              row == null ? null : row.row);
        });
  }

  /** Reports a gap once in a transaction. The table's name takes the place of {@code %s}. */
  void gap(TableName table, Gap.Kind kind, String reason, LogListener listener) {
    flush();
    tell(table, kind, reason, listener);
  }

  void reached(Position position, LogListener listener) {
    end = position;
    if (held.isEmpty() || endIsDue) {
      endPoll(listener);
    }
  }

  void endPoll(LogListener listener) {
    flush();
    Position position = end;
    end = null;
    if (position != null) {
      endIsDue = false;
      listener.reached(position);
    }
  }

  /** Makes the calls that were held back, so that the caller can make one of its own. */
  void flush() {
    if (held.isEmpty()) {
      return;
    }
    drafts.forEach(this::compute);
    drafts.clear();
    held.forEach(Runnable::run);
    held.clear();
    endIsDue = true;
  }

  private void pass(Runnable call) {
    if (held.isEmpty()) {
      call.run();
    } else {
      held.add(call);
    }
  }

  private void tell(TableName table, Gap.Kind kind, String reason, LogListener listener) {
    Gap gap = new Gap(kind, reason.replace("%s", table.toString()));
    if (gapsInTransaction.add(new Told(table, gap))) {
      listener.gap(table, gap);
    }
  }

  /** Has only this row read again, if it can be named. */
  private void tellOfRow(Binding binding, byte[] row, LogListener listener) {
    binding.identity().forEach(column -> builder.addCell(row, Cells.offsetOf(row, column)));
    byte[] values = builder.build();
    if (binding.identity().isEmpty() || Cells.hasUnsent(values)) {
      tell(binding.table(), Gap.Kind.UNLOGGED, NOT_COMPUTED, listener);
    } else {
      listener.cascaded(
          binding.table(),
          binding.identity().stream().map(binding.columns()::get).toList(),
          values,
          NOT_COMPUTED.replace("%s", binding.table().toString()));
    }
  }

  /** An input that an update left out as unchanged may be in the old row. */
  private Draft draft(Binding binding, Tuple tuple, @Nullable Tuple before) {
    Draft draft = new Draft(tuple);
    for (Missing missing : binding.missing()) {
      Formula formula = missing.formula();
      if (formula == null) {
        draft.lacksValue = true;
        continue;
      }
      int unknown = 0;
      for (int field : formula.inputs()) {
        if (tuple.unsent()[field] && before != null && !before.unsent()[field]) {
          draft.texts[field] = before.texts()[field];
        } else if (tuple.unsent()[field]) {
          unknown++;
        }
      }
      if (unknown == 0) {
        drafts.computeIfAbsent(missing, any -> new ArrayList<>()).add(draft);
      } else if (unknown < formula.inputs().size() || before != null) {
        // If no input has changed, neither has the column. But a row that is still to be read
        // again must not be lost from sight when its key changes.
        draft.lacksValue = true;
      }
    }
    return draft;
  }

  private void compute(Missing missing, List<Draft> rows) {
    Formula formula = Objects.requireNonNull(missing.formula());
    List<@Nullable String[]> inputs = rows.stream().map(draft -> draft.texts).toList();
    List<@Nullable String> values =
        connections.call(connection -> formula.evaluate(connection, inputs));
    for (int i = 0; i < rows.size(); i++) {
      Draft draft = rows.get(i);
      if (values.isEmpty()) {
        draft.lacksValue = true;
        continue;
      }
      String value = values.get(i);
      for (int column = 0, at = 0;
          at < draft.row.length;
          column++, at = Cells.next(draft.row, at)) {
        if (column != missing.column()) {
          builder.addCell(draft.row, at);
        } else if (value == null) {
          builder.addNull();
        } else {
          byte[] text = value.getBytes(UTF_8);
          formula.codec().readText(text, 0, text.length, builder);
        }
      }
      draft.row = builder.build();
    }
  }
}
