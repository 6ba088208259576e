package dev.laketail.mysql.stream;

import static dev.laketail.mysql.value.Bytes.littleEndian;

import dev.laketail.core.Op;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.TableName;
import dev.laketail.core.source.LogListener;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.mysql.binlog.Rows;
import dev.laketail.mysql.binlog.TableMap;
import dev.laketail.mysql.catalog.Column;
import dev.laketail.mysql.catalog.Signature;
import dev.laketail.mysql.value.JsonEdits;
import dev.laketail.mysql.value.LoggedReader;
import dev.laketail.mysql.value.LoggedType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns one table's row events into changes. Logged columns beyond its own are the server's. */
final class RowDecoder {
  private static final String MINIMAL_INSERT =
      "A session logged an insert without the columns that took their defaults (binlog_row_image).";

  private final TableName table;
  private final TableMap map;
  private final List<SourceColumn> columns;
  private final List<SourceColumn> keyColumns;
  private final BitSet identity = new BitSet();
  private final boolean keyed;
  private final int rowEnd;
  private final Images images;
  private final RowBuilder builder = new RowBuilder();

  /** The number in the table map of each column that changes have a cell for. */
  private final int[] numbers;

  /** By those numbers. */
  private final LoggedReader[] readers;

  /** The columns whose type is not certain, so that only their NULLs can be read. */
  private final BitSet uncertain;

  private RowDecoder(
      FollowedTable table,
      TableMap map,
      List<LoggedType> types,
      LoggedReader[] readers,
      BitSet uncertain) {
    Signature signature = table.signature();
    List<Column> all = signature.columns();
    this.table = table.name;
    this.map = map;
    this.columns = table.columns();
    this.keyColumns =
        columns.stream().filter(column -> signature.key().contains(column.name())).toList();
    this.keyed = !signature.key().isEmpty();
    this.rowEnd = signature.rowEnd();
    this.images = new Images(types);
    this.numbers = IntStream.range(0, all.size()).filter(i -> all.get(i).inLog()).toArray();
    this.readers = readers;
    this.uncertain = uncertain;
    for (int i = 0; i < readers.length; i++) {
      identity.set(i, !keyed || signature.key().contains(all.get(i).name()));
    }
  }

  /** Returns null if the logged columns cannot be the signature's. */
  static @Nullable RowDecoder of(FollowedTable table, TableMap map, Readers finder) {
    Signature signature = table.signature();
    List<LoggedType> types = new ArrayList<>(map.types());
    List<String> names = map.columnNames();
    LoggedReader[] readers = new LoggedReader[signature.columns().size()];
    if (readers.length == 0
        || types.size() < readers.length
        || types.size() <= signature.rowEnd()) {
      return null;
    }
    BitSet uncertain = new BitSet();
    for (int i = 0; i < readers.length; i++) {
      Column column = signature.columns().get(i);
      types.set(i, types.get(i).in(column.type()));
      LoggedReader reader = finder.of(column, map, types, i);
      if ((reader == null && !column.stated())
          || (i < names.size() && !names.get(i).equalsIgnoreCase(column.name()))) {
        return null;
      }
      uncertain.set(i, reader == null);
      readers[i] = reader == null ? RowDecoder::leaveOut : reader;
    }
    return new RowDecoder(table, map, types, readers, uncertain);
  }

  private static int leaveOut(byte[] bytes, int at, RowBuilder into) {
    into.addUnsent();
    return at;
  }

  @SuppressWarnings("ReferenceEquality")
  boolean reads(TableMap other) {
    return map == other;
  }

  /**
   * Hands over an event's changes, as far as it tells them.
   *
   * @param lacking is told why, before any change that lacks a value and instead of one that lacks
   *     its key
   */
  void decode(Rows rows, LogListener listener, Consumer<String> lacking) {
    boolean lacksDefaults = rows.op() == Op.INSERT && rows.after().nextClearBit(0) < readers.length;
    if (lacksDefaults && !keyed) {
      lacking.accept(MINIMAL_INSERT);
    }
    boolean needsIdentity = keyed || rows.op() != Op.INSERT;
    if (needsIdentity && !identifies(rows.before())) {
      lacking.accept(
          "A session logged a change without the columns that tell its row (binlog_row_image).");
      return;
    }
    byte[] bytes = rows.bytes();
    for (int at = rows.start(); at < rows.end(); ) {
      at = images.walk(rows, at);
      if (!uncertain.isEmpty() && uncertain.stream().anyMatch(column -> hasValue(rows, column))) {
        lacking.accept(
            "A column was altered twice before laketail read of it, and the binlog does not tell its type in between.");
        if (needsIdentity && uncertain.intersects(identity)) {
          continue;
        }
      }
      if (rows.editsJson() && forgetBaselessEdits()) {
        lacking.accept(
            "A session logged edits of a JSON value without the value (binlog_row_value_options with binlog_row_image).");
      }
      if (lacksDefaults && keyed) {
        listener.cascaded(table, keyColumns, newKey(bytes), MINIMAL_INSERT);
      }
      boolean was = rows.op() != Op.INSERT && isCurrent(bytes, images.before);
      boolean is = rows.op() != Op.DELETE && isCurrent(bytes, images.after);
      if (was || is) {
        listener.change(
            table,
            columns,
            !was ? Op.INSERT : is ? Op.UPDATE : Op.DELETE,
            was ? oldRow(bytes) : null,
            is ? newRow(bytes, rows.editsJson()) : null);
      }
    }
  }

  private boolean hasValue(Rows rows, int column) {
    return (rows.op() == Op.DELETE ? images.before : images.after)[column] >= 0
        || (rows.op() == Op.UPDATE && identity.get(column) && images.before[column] >= 0);
  }

  private boolean identifies(BitSet present) {
    return present.nextClearBit(0) >= readers.length || identity.stream().allMatch(present::get);
  }

  /** Leaves out the edits of values that the old image lacks, and tells whether there are any. */
  private boolean forgetBaselessEdits() {
    boolean any = false;
    for (int column : numbers) {
      if (images.edited[column] && images.after[column] >= 0 && images.before[column] < 0) {
        images.after[column] = Images.ABSENT;
        any = true;
      }
    }
    return any;
  }

  /** A system-versioned row is current while it ends at the last second that a TIMESTAMP holds. */
  private boolean isCurrent(byte[] bytes, int[] offsets) {
    return rowEnd < 0
        || offsets[rowEnd] < 0
        || (littleEndian(bytes, offsets[rowEnd], 4) | 0x80) == 0xffff_ffffL;
  }

  private byte[] newKey(byte[] bytes) {
    builder.clear();
    for (int column : numbers) {
      if (identity.get(column)) {
        add(bytes, column, images.after[column]);
      }
    }
    return builder.build();
  }

  private byte[] oldRow(byte[] bytes) {
    builder.clear();
    for (int column : numbers) {
      add(bytes, column, images.before[column]);
    }
    return builder.build();
  }

  private byte[] newRow(byte[] bytes, boolean editsJson) {
    builder.clear();
    for (int column : numbers) {
      int at = images.after[column];
      if (editsJson && images.edited[column] && at >= 0) {
        JsonEdits.read(bytes, images.before[column], at, builder);
      } else {
        add(
            bytes,
            column,
            at == Images.ABSENT && identity.get(column) ? images.before[column] : at);
      }
    }
    return builder.build();
  }

  private void add(byte[] bytes, int column, int at) {
    if (at >= 0) {
      readers[column].read(bytes, at, builder);
    } else if (at == Images.NULL) {
      builder.addNull();
    } else {
      builder.addUnsent();
    }
  }
}
