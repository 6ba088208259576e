package dev.laketail.mysql.value;

import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;

/** Stands in for a column that cannot be followed, and makes every value NULL. */
final class NullCodec implements Codec {
  @Override
  public ValueType type() {
    return ValueType.STRING;
  }

  @Override
  public String selected(String quotedColumn) {
    return "NULL";
  }

  @Override
  public int readResult(byte[] bytes, int at, RowBuilder into) {
    throw new UnreadableValue("the server sent a value for a column that was not selected");
  }

  @Override
  public LoggedReader logged(LoggedType logged) {
    return (bytes, at, into) -> {
      into.addNull();
      return logged.skip(bytes, at);
    };
  }

  @Override
  public String literal(byte[] row, int cell) {
    return "NULL";
  }
}
