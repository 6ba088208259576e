package dev.laketail.mysql.value;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;

/** CHAR, VARCHAR and the TEXTs. Neither a result nor the log has the padding of a CHAR. */
final class TextCodec extends StringCodec {
  private final Declaration type;
  private final Encoding encoding;

  TextCodec(Declaration type, Encoding encoding) {
    this.type = type;
    this.encoding = encoding;
  }

  @Override
  public ValueType type() {
    return ValueType.STRING;
  }

  /** The server converts text to the column's character set, and uses its collation. */
  @Override
  public String literal(byte[] row, int cell) {
    if (!Cells.isRaw(row, cell)) {
      return "_utf8mb4 " + Bytes.hexLiteral(row, cell);
    }
    String bytes = Cells.stringValue(row, Cells.rawText(row, cell));
    // MySQL now refuses, in a literal too, what its older versions let these sets hold.
    return type.charset().matches("ascii|utf8.*")
        ? "CAST(" + bytes + " AS BINARY)"
        : "_" + type.charset() + " " + bytes;
  }

  @Override
  boolean isLoggedAs(LoggedType logged) {
    return matches(type, logged);
  }

  @Override
  void add(byte[] bytes, int start, int end, RowBuilder into) {
    encoding.add(bytes, start, end, into);
  }
}
