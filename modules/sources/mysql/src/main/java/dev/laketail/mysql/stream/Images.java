package dev.laketail.mysql.stream;

import dev.laketail.core.Op;
import dev.laketail.mysql.binlog.Bytes;
import dev.laketail.mysql.binlog.Rows;
import dev.laketail.mysql.value.LoggedType;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Walks the rows of an event without decoding them, and notes where each cell lies. */
final class Images {
  static final int NULL = -1;
  static final int ABSENT = -2;

  private static final int PARTIAL_JSON = 1;

  /** The offset of each column's value, or {@link #NULL} or {@link #ABSENT}. */
  final int[] before;

  final int[] after;

  /** The columns of the new image that hold edits. */
  final boolean[] edited;

  private final LoggedType[] types;
  private final int jsonColumns;

  Images(List<LoggedType> types) {
    this.types = types.toArray(LoggedType[]::new);
    this.jsonColumns = (int) types.stream().filter(LoggedType::isJson).count();
    this.before = new int[types.size()];
    this.after = new int[types.size()];
    this.edited = new boolean[types.size()];
  }

  /** Walks one row and returns the offset of the next. */
  int walk(Rows rows, int start) {
    int at = rows.op() == Op.INSERT ? start : walk(rows.bytes(), start, rows.before(), before);
    if (rows.op() != Op.DELETE) {
      at =
          walk(
              rows.bytes(),
              rows.editsJson() ? readEdited(rows.bytes(), at) : at,
              rows.after(),
              after);
    }
    if (at <= start || at > rows.end()) {
      throw new IndexOutOfBoundsException("a row does not fit its event");
    }
    return at;
  }

  /** Whether an update may have changed a column. */
  boolean differ(byte[] bytes, int column) {
    int old = before[column];
    int now = after[column];
    if (old < 0 || now < 0) {
      return now != ABSENT && now != old;
    }
    return !Arrays.equals(
        bytes, old, types[column].skip(bytes, old), bytes, now, types[column].skip(bytes, now));
  }

  private int walk(byte[] bytes, int nullsAt, BitSet present, int[] offsets) {
    int count = present.cardinality();
    boolean whole = count == types.length;
    int at = nullsAt + Bytes.bitmapLength(count);
    for (int column = 0, bit = 0; column < types.length; column++) {
      if (!whole && !present.get(column)) {
        offsets[column] = ABSENT;
      } else if (Bytes.isSet(bytes, nullsAt, bit++)) {
        offsets[column] = NULL;
      } else {
        offsets[column] = at;
        at = types[column].skip(bytes, at);
      }
    }
    return at;
  }

  /** There is a bit for each JSON column of the table, whether or not the image holds it. */
  private int readEdited(byte[] bytes, int start) {
    Bytes options = new Bytes(bytes, start);
    boolean any = (options.packed() & PARTIAL_JSON) != 0;
    for (int column = 0, bit = 0; column < types.length; column++) {
      edited[column] = any && types[column].isJson() && Bytes.isSet(bytes, options.at(), bit++);
    }
    return options.at() + (any ? Bytes.bitmapLength(jsonColumns) : 0);
  }
}
