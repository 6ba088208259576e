package dev.laketail.mysql.value;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;

/** MySQL's JSON: text in a result, and binary in the log. MariaDB's JSON is a LONGTEXT. */
final class JsonCodec extends StringCodec {
  @Override
  public ValueType type() {
    return ValueType.STRING;
  }

  @Override
  public String literal(byte[] row, int cell) {
    String text =
        Cells.isRaw(row, cell)
            ? Cells.stringValue(row, Cells.rawText(row, cell))
            : Bytes.hexLiteral(row, cell);
    return "CAST(_utf8mb4 " + text + " AS JSON)";
  }

  @Override
  boolean isLoggedAs(LoggedType logged) {
    return logged.isJson();
  }

  @Override
  void add(byte[] bytes, int start, int end, RowBuilder into) {
    UnicodeEncodings.UTF8.add(bytes, start, end, into);
  }

  @Override
  void addLogged(byte[] bytes, int start, int end, RowBuilder into) {
    TextBuffer text = TextBuffer.scratch();
    text.reserve(end - start);
    try {
      BinaryJson.document(bytes, start, end).print(text);
    } catch (IndexOutOfBoundsException outside) {
      throw BinaryJson.malformed();
    }
    text.addCheckedTo(into);
  }
}
