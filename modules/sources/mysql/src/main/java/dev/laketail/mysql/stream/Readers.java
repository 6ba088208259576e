package dev.laketail.mysql.stream;

import dev.laketail.mysql.binlog.Binlog;
import dev.laketail.mysql.binlog.TableMap;
import dev.laketail.mysql.catalog.Column;
import dev.laketail.mysql.value.Codecs;
import dev.laketail.mysql.value.ColumnType;
import dev.laketail.mysql.value.LoggedReader;
import dev.laketail.mysql.value.LoggedType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds how to read a column's logged cells. Each method returns null if they do not fit it. */
record Readers(Binlog binlog, Codecs codecs) {
  private static final int MAX_CHARACTER_BYTES = 4;
  private static final int MAX_CHAR_LENGTH = 255;

  @Nullable LoggedReader of(Column column, TableMap map, List<LoggedType> types, int number) {
    ColumnType type =
        column.stated() ? column.typeWith(binlog.charsetOf(map, number)) : column.type();
    return type == null ? null : codecs.of(type).logged(types.get(number));
  }

  /** A foreign key has the type of what it refers to, but for the length of a string. */
  @Nullable LoggedReader ofReferenced(Column referring, LoggedType logged) {
    ColumnType own = referring.type();
    LoggedReader reader = referring.inLog() ? codecs.of(own).logged(logged) : null;
    if (reader != null || !own.declared().matches("(var)?(char|binary)\\b.*")) {
      return reader;
    }
    String padded = own.charset() == null ? "binary" : "char";
    for (int width = 1; reader == null && width <= MAX_CHARACTER_BYTES; width++) {
      reader = sized("var" + padded, logged.metadata() / width, own, logged);
    }
    for (int length = 1; reader == null && length <= MAX_CHAR_LENGTH; length++) {
      reader = sized(padded, length, own, logged);
    }
    return reader;
  }

  private @Nullable LoggedReader sized(
      String name, int length, ColumnType like, LoggedType logged) {
    return codecs.of(new ColumnType(name + "(" + length + ")", like.charset())).logged(logged);
  }
}
