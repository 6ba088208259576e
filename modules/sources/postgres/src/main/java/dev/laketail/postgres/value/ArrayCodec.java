package dev.laketail.postgres.value;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import java.util.StringJoiner;

/**
 * An array, such as {@code {1,NULL,"a \"b\""}}. A list has one dimension that starts at one and
 * holds no raw cell; any other array becomes a raw cell as a whole.
 */
final class ArrayCodec extends PrintedCodec {
  private final ColumnCodec element;
  private final char delimiter;

  ArrayCodec(ColumnCodec element, char delimiter) {
    super(ValueType.listOf(element.type()));
    this.element = element;
    this.delimiter = delimiter;
  }

  @Override
  public void readText(byte[] bytes, int offset, int length, RowBuilder out) {
    if (bytes[offset] == '{' && bytes[offset + 1] != '{') {
      byte[] list = readElements(bytes, offset + 1, offset + length - 1);
      if (!hasRawCell(list)) {
        out.addBytes(list);
        return;
      }
    }
    // The text is intact: only numbers and times can be raw, and they have nothing to unescape.
    ServerText.add(bytes, offset, length, out.startRaw().addNull());
  }

  @Override
  String format(byte[] row, int list) {
    StringJoiner text = new StringJoiner(String.valueOf(delimiter), "{", "}");
    int end = Cells.next(row, list);
    for (int at = Cells.valueStart(row, list); at < end; at = Cells.next(row, at)) {
      text.add(Cells.isValue(row, at) ? quote(element.literal(row, at)) : "NULL");
    }
    return text.toString();
  }

  private byte[] readElements(byte[] bytes, int start, int end) {
    RowBuilder list = new RowBuilder();
    int at = start;
    while (at < end) {
      int after = bytes[at] == '"' ? readQuoted(bytes, at, list) : readBare(bytes, at, end, list);
      at = after + 1;
    }
    return list.build();
  }

  /** Unescapes in place, and returns the offset after the closing quote. */
  private int readQuoted(byte[] bytes, int quote, RowBuilder list) {
    int start = quote + 1;
    int from = start;
    int to = start;
    while (bytes[from] != '"') {
      if (bytes[from] == '\\') {
        from++;
      }
      bytes[to++] = bytes[from++];
    }
    element.readText(bytes, start, to - start, list);
    return from + 1;
  }

  private int readBare(byte[] bytes, int start, int end, RowBuilder list) {
    int at = start;
    while (at < end && bytes[at] != delimiter) {
      at++;
    }
    if (at - start == 4 && bytes[start] == 'N' && ascii(bytes, start, 4).equals("NULL")) {
      list.addNull();
    } else {
      element.readText(bytes, start, at - start, list);
    }
    return at;
  }

  private static boolean hasRawCell(byte[] list) {
    for (int at = 0; at < list.length; at = Cells.next(list, at)) {
      if (Cells.isRaw(list, at)) {
        return true;
      }
    }
    return false;
  }

  private static String quote(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
