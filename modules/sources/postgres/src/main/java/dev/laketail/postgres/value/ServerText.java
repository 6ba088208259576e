package dev.laketail.postgres.value;

import dev.laketail.core.RowBuilder;
import dev.laketail.core.Utf8;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;

/**
 * Keeps printed values valid UTF-8. Before version 15 the type "char" prints a high byte as it is,
 * alone or inside an array or composite; here it gets the octal escape of later versions.
 */
final class ServerText {
  private ServerText() {}

  static void add(byte[] bytes, int offset, int length, RowBuilder out) {
    int end = offset + length;
    int stray = Utf8.validEnd(bytes, offset, end);
    if (stray == end) {
      out.addBytes(bytes, offset, length);
      return;
    }
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    int from = offset;
    while (stray < end) {
      text.write(bytes, from, stray - from);
      String escape = "\\" + Integer.toOctalString(bytes[stray] & 0xff);
      text.writeBytes(escape.getBytes(StandardCharsets.UTF_8));
      from = stray + 1;
      stray = Utf8.validEnd(bytes, from, end);
    }
    text.write(bytes, from, end - from);
    out.addBytes(text.toByteArray());
  }
}
