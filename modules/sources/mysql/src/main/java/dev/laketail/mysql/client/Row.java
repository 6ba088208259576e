package dev.laketail.mysql.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A row of a query's result. Columns count from 0. */
public final class Row {
  private final List<String> names;
  private final byte[] @Nullable [] values;

  Row(List<String> names, byte[] @Nullable [] values) {
    this.names = names;
    this.values = values;
  }

  public int size() {
    return values.length;
  }

  /** Returns a value that is not NULL, in its column's own character set. */
  public byte[] bytes(int column) {
    return Objects.requireNonNull(values[column], () -> names.get(column) + " is NULL");
  }

  public String text(int column) {
    return new String(bytes(column), UTF_8);
  }

  /** Finds the column by its name, in any case. */
  public String text(String columnName) {
    for (int i = 0; i < names.size(); i++) {
      if (names.get(i).equalsIgnoreCase(columnName)) {
        return text(i);
      }
    }
    throw new IllegalArgumentException(columnName + " is not among " + names);
  }

  public @Nullable String textOrNull(int column) {
    return values[column] == null ? null : text(column);
  }

  /** Returns an integer. An unsigned one beyond the range of long keeps its bits. */
  public long number(int column) {
    String text = text(column);
    return text.startsWith("-") ? Long.parseLong(text) : Long.parseUnsignedLong(text);
  }
}
