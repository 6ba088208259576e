package dev.laketail.postgres.value;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import java.util.HexFormat;

/** Binary data, whose text is {@code \x} and two hex digits for each byte. */
final class ByteaCodec extends Codec {
  ByteaCodec() {
    super(ValueType.BINARY);
  }

  @Override
  public void readBinary(byte[] bytes, int offset, int length, RowBuilder out) {
    out.addBytes(bytes, offset, length);
  }

  /** Decodes in place, because a huge value leaves no room for another copy. */
  @Override
  public void readText(byte[] bytes, int offset, int length, RowBuilder out) {
    int size = length / 2 - 1;
    for (int i = 0; i < size; i++) {
      int pair = offset + 2 + 2 * i;
      bytes[offset + i] =
          (byte)
              (HexFormat.fromHexDigit(bytes[pair]) << 4 | HexFormat.fromHexDigit(bytes[pair + 1]));
    }
    out.addBytes(bytes, offset, size);
  }

  @Override
  String format(byte[] row, int at) {
    return "\\x" + HexFormat.of().formatHex(row, Cells.valueStart(row, at), Cells.next(row, at));
  }
}
