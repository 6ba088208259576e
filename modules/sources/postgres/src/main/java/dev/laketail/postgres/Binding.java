package dev.laketail.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.TableName;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.postgres.RelationMessage.Field;
import dev.laketail.postgres.Shape.Member;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a relation's rows into the columns of the table that they are told under. */
final class Binding {
  /**
   * A column that the message lacks.
   *
   * @param formula null if it cannot be computed
   */
  record Missing(int column, @Nullable Formula formula) {}

  /**
   * A row, with the missing columns unsent.
   *
   * @param texts the fields that formulas read, as the server printed them
   * @param unsent which of those fields the log left out
   */
  record Tuple(byte[] row, @Nullable String[] texts, boolean[] unsent) {}

  private static final String[] NO_TEXTS = {};
  private static final boolean[] NO_FLAGS = {};

  private final TableName table;
  private final List<SourceColumn> columns;
  private final Field[] fields;

  /** The field of each column, or -1. A partition may order them otherwise than its root. */
  private final int[] order;

  private final boolean reordered;
  private final List<Integer> identity;
  private final List<Missing> missing = new ArrayList<>();
  private final boolean[] isInput;

  /** Takes the shape's columns as well, so that all relations of a table share one list. */
  Binding(TableName table, Shape shape, List<SourceColumn> columns, Tracing tracing, long xid) {
    this.table = table;
    this.columns = columns;
    fields = tracing.message().fields().toArray(Field[]::new);
    order = shape.numbers().stream().mapToInt(tracing.numbers()::indexOf).toArray();
    reordered = !Arrays.equals(order, IntStream.range(0, fields.length).toArray());
    identity = shape.identity().stream().map(shape.numbers()::indexOf).toList();
    isInput = new boolean[fields.length];
    for (int column = 0; column < order.length; column++) {
      if (order[column] < 0) {
        Member member = shape.columns().get(column);
        Formula formula = tracing.formulaOf(member, xid);
        boolean fits = formula != null && formula.codec().type().equals(member.type());
        missing.add(new Missing(column, fits ? formula : null));
        if (formula != null) {
          formula.inputs().forEach(field -> isInput[field] = true);
        }
      }
    }
  }

  TableName table() {
    return table;
  }

  List<SourceColumn> columns() {
    return columns;
  }

  /** Returns the places of the columns that name a row; none if all its old values do. */
  List<Integer> identity() {
    return identity;
  }

  List<Missing> missing() {
    return missing;
  }

  /**
   * Reads a tuple: a count, then for each field {@code n} (NULL), {@code u} (unchanged), or {@code
   * t} with a length and the value as text.
   *
   * @param identityOnly whether the other fields are mere padding
   * @param checkText whether the server has not checked that its text is UTF-8
   */
  Tuple read(Wire wire, RowBuilder row, boolean identityOnly, boolean checkText)
      throws IOException {
    if (wire.readShort() != fields.length) {
      throw new IllegalStateException("A row of " + table + " does not fit its description");
    }
    @Nullable String[] texts = missing.isEmpty() ? NO_TEXTS : new String[fields.length];
    boolean[] unsent = missing.isEmpty() ? NO_FLAGS : new boolean[fields.length];
    for (int i = 0; i < fields.length; i++) {
      Field field = fields[i];
      char form = wire.readTag();
      boolean padding = identityOnly && !field.identifies();
      if (form == 'n' && !padding) {
        row.addNull();
      } else if (form == 'n' || form == 'u') {
        row.addUnsent();
        if (isInput[i]) {
          unsent[i] = true;
        }
      } else if (checkText || isInput[i]) {
        byte[] text = wire.readBytes(wire.readInt());
        if (isInput[i]) {
          texts[i] = UTF_8.newDecoder().decode(ByteBuffer.wrap(text)).toString();
        } else if (IntStream.range(0, text.length).anyMatch(at -> text[at] < 0)) {
          UTF_8.newDecoder().decode(ByteBuffer.wrap(text));
        }
        field.codec().readText(text, 0, text.length, row);
      } else {
        wire.readValue(wire.readInt(), field.codec(), false, row);
      }
    }
    return new Tuple(reordered ? reorder(row.build(), row) : row.build(), texts, unsent);
  }

  private byte[] reorder(byte[] logged, RowBuilder row) {
    int[] offsets = new int[fields.length];
    for (int i = 1; i < offsets.length; i++) {
      offsets[i] = Cells.next(logged, offsets[i - 1]);
    }
    for (int field : order) {
      if (field < 0) {
        row.addUnsent();
      } else {
        row.addCell(logged, offsets[field]);
      }
    }
    return row.build();
  }
}
