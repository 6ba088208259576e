package dev.laketail.mysql.stream;

import dev.laketail.core.Op;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.TableName;
import dev.laketail.core.source.LogListener;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.mysql.binlog.Bytes;
import dev.laketail.mysql.binlog.Rows;
import dev.laketail.mysql.binlog.TableMap;
import dev.laketail.mysql.catalog.Column;
import dev.laketail.mysql.catalog.Signature;
import dev.laketail.mysql.value.Codecs;
import dev.laketail.mysql.value.JsonEdits;
import dev.laketail.mysql.value.LoggedReader;
import dev.laketail.mysql.value.LoggedType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns one table's row events into changes. Logged columns beyond its own are the server's. */
final class RowDecoder {
  private final TableName table;
  private final TableMap map;
  private final List<SourceColumn> columns;
  private final LoggedReader[] readers;
  private final BitSet identity = new BitSet();
  private final int rowEnd;
  private final Images images;
  private final RowBuilder builder = new RowBuilder();

  private RowDecoder(
      TableName table,
      Signature signature,
      TableMap map,
      List<LoggedType> types,
      LoggedReader[] readers) {
    this.table = table;
    this.map = map;
    this.columns = signature.columns().stream().map(Column::describe).toList();
    this.readers = readers;
    this.rowEnd = signature.rowEnd();
    this.images = new Images(types);
    for (int i = 0; i < readers.length; i++) {
      identity.set(i, signature.key().isEmpty() || signature.key().contains(columns.get(i).name()));
    }
  }

  /** Returns null if the logged columns cannot be the signature's. */
  static @Nullable RowDecoder of(
      TableName table, Signature signature, TableMap map, Codecs codecs) {
    List<LoggedType> types = new ArrayList<>(map.types());
    LoggedReader[] readers = new LoggedReader[signature.columns().size()];
    if (types.size() < readers.length || types.size() <= signature.rowEnd()) {
      return null;
    }
    for (int i = 0; i < readers.length; i++) {
      types.set(i, types.get(i).in(signature.columns().get(i).type()));
      LoggedReader reader = codecs.of(signature.columns().get(i).type()).logged(types.get(i));
      if (reader == null) {
        return null;
      }
      readers[i] = reader;
    }
    return new RowDecoder(table, signature, map, types, readers);
  }

  @SuppressWarnings("ReferenceEquality")
  boolean reads(TableMap other) {
    return map == other;
  }

  /** Hands over an event's changes, or says why it does not tell them all. */
  @Nullable String decode(Rows rows, LogListener listener) {
    if (rows.op() == Op.INSERT && rows.after().nextClearBit(0) < readers.length) {
      return "A session logged an insert without the columns that took their defaults (binlog_row_image).";
    }
    if (rows.op() != Op.INSERT && !identifies(rows.before())) {
      return "A session logged a change without the columns that tell its row (binlog_row_image).";
    }
    byte[] bytes = rows.bytes();
    for (int at = rows.start(); at < rows.end(); ) {
      at = images.walk(rows, at);
      if (rows.editsJson() && lacksEditedValue()) {
        return "A session logged edits of a JSON value without the value (binlog_row_value_options with binlog_row_image).";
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
    return null;
  }

  private boolean identifies(BitSet present) {
    return present.nextClearBit(0) >= readers.length || identity.stream().allMatch(present::get);
  }

  private boolean lacksEditedValue() {
    return IntStream.range(0, readers.length)
        .anyMatch(i -> images.edited[i] && images.after[i] >= 0 && images.before[i] < 0);
  }

  /** A system-versioned row is current while it ends at the last second that a TIMESTAMP holds. */
  private boolean isCurrent(byte[] bytes, int[] offsets) {
    return rowEnd < 0
        || offsets[rowEnd] < 0
        || (Bytes.number(bytes, offsets[rowEnd], 4) | 0x80) == 0xffff_ffffL;
  }

  private byte[] oldRow(byte[] bytes) {
    builder.clear();
    for (int column = 0; column < readers.length; column++) {
      add(bytes, column, images.before[column]);
    }
    return builder.build();
  }

  private byte[] newRow(byte[] bytes, boolean editsJson) {
    builder.clear();
    for (int column = 0; column < readers.length; column++) {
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
