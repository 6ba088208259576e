package dev.laketail.postgres.value;

import dev.laketail.core.RowBuilder;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;

/**
 * Keeps printed values valid UTF-8. Before version 15 the type "char" prints a high byte as it is,
 * alone or inside an array or composite; here it gets the octal escape of later versions.
 */
final class ServerText {
  private static final int SCRATCH_CHARS = 128;

  private ServerText() {}

  static void add(byte[] bytes, int offset, int length, RowBuilder out) {
    int end = offset + length;
    int stray = strayByte(bytes, offset, end);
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
      stray = strayByte(bytes, from, end);
    }
    text.write(bytes, from, end - from);
    out.addBytes(text.toByteArray());
  }

  /** Returns the offset of the first byte that is not UTF-8, or the end. */
  private static int strayByte(byte[] bytes, int from, int end) {
    int at = from;
    while (at < end && bytes[at] >= 0) {
      at++;
    }
    if (at == end) {
      return end;
    }
    ByteBuffer rest = ByteBuffer.wrap(bytes, at, end - at);
    CharsetDecoder decoder = StandardCharsets.UTF_8.newDecoder();
    CharBuffer scratch = CharBuffer.allocate(SCRATCH_CHARS);
    while (decoder.decode(rest, scratch, true).isOverflow()) {
      scratch.clear();
    }
    return rest.position();
  }
}
