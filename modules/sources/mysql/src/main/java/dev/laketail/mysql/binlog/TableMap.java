package dev.laketail.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laketail.core.TableName;
import dev.laketail.mysql.value.LoggedType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** A table as the binlog describes it before its rows. Equal descriptions share one instance. */
public final class TableMap {
  private static final int DEFAULT_CHARSET = 2;
  private static final int COLUMN_CHARSETS = 3;
  private static final int COLUMN_NAMES = 4;

  private static final int PADDED = 254;
  private static final Set<Integer> STRINGS = Set.of(15, 140, 141, 252, 253, PADDED);
  private static final Set<Integer> LABELS = Set.of(247, 248);

  /** Servers differ in whether they give vectors and geometries a collation. */
  private static final Set<Integer> MAY_COUNT_AS_STRINGS = Set.of(242, 255);

  private final byte[] logged;
  private final TableName table;
  private final int typesAt;
  private final int width;

  TableMap(Event event) {
    logged = Arrays.copyOfRange(event.bytes(), event.start(), event.end());
    Bytes body = new Bytes(logged, 8);
    table = new TableName(body.name((int) body.packed()), body.name((int) body.packed()));
    width = (int) body.packed();
    typesAt = body.at();
  }

  public TableName table() {
    return table;
  }

  /** Read only when asked for, as a table that is not followed may have any type. */
  public List<LoggedType> types() {
    Bytes metadata = new Bytes(logged, typesAt + width);
    metadata.packed();
    return LoggedType.parse(logged, typesAt, width, metadata.at());
  }

  /** Returns the names of the columns, or none unless binlog_row_metadata is FULL. */
  public List<String> columnNames() {
    List<String> names = new ArrayList<>();
    byte[] field = optional(COLUMN_NAMES);
    for (Bytes body = new Bytes(field, 0); body.at() < field.length; ) {
      int length = (int) body.packed();
      names.add(new String(field, body.at(), length, UTF_8));
      body.skip(length);
    }
    return names;
  }

  /** Returns the number of a text column's collation, or 0 if the map does not tell it. */
  int collation(int column) {
    List<LoggedType> before = types().subList(0, column);
    if (before.stream().anyMatch(type -> MAY_COUNT_AS_STRINGS.contains(type.code()))) {
      return 0;
    }
    int wanted = (int) before.stream().filter(TableMap::isString).count();
    List<Integer> each = numbers(optional(COLUMN_CHARSETS));
    if (wanted < each.size()) {
      return each.get(wanted);
    }
    // The commonest collation, and then the column and collation of each exception.
    List<Integer> common = numbers(optional(DEFAULT_CHARSET));
    for (int i = 1; i + 1 < common.size(); i += 2) {
      if (common.get(i) == wanted) {
        return common.get(i + 1);
      }
    }
    return common.isEmpty() ? 0 : common.get(0);
  }

  private static boolean isString(LoggedType type) {
    return STRINGS.contains(type.code())
        && !(type.code() == PADDED && LABELS.contains(type.metadata() & 0xff));
  }

  /** Each optional field is a kind, a length and a value. They follow a bit for each column. */
  private byte[] optional(int kind) {
    Bytes body = new Bytes(logged, typesAt + width);
    body.skip((int) body.packed()).skip(Bytes.bitmapLength(width));
    while (body.at() < logged.length) {
      int found = body.small(1);
      int length = (int) body.packed();
      if (found == kind) {
        return Arrays.copyOfRange(logged, body.at(), body.at() + length);
      }
      body.skip(length);
    }
    return new byte[0];
  }

  private static List<Integer> numbers(byte[] field) {
    List<Integer> numbers = new ArrayList<>();
    for (Bytes body = new Bytes(field, 0); body.at() < field.length; ) {
      numbers.add((int) body.packed());
    }
    return numbers;
  }

  boolean isIn(Event event) {
    return Arrays.equals(logged, 0, logged.length, event.bytes(), event.start(), event.end());
  }
}
