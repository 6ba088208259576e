package dev.laketail.mysql.value;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import org.jspecify.annotations.Nullable;

/** BIT: big-endian bytes, which a result precedes with their count. */
final class BitCodec implements Codec {
  private final int bits;
  private final int length;

  BitCodec(int bits) {
    this.bits = bits;
    length = (bits + 7) / 8;
  }

  @Override
  public ValueType type() {
    return bits == 1 ? ValueType.BOOLEAN : ValueType.BINARY;
  }

  @Override
  public int readResult(byte[] bytes, int at, RowBuilder into) {
    if (bytes[at] != length) {
      throw new UnreadableValue("a BIT value does not have its column's length");
    }
    return read(bytes, at + 1, into);
  }

  @Override
  public @Nullable LoggedReader logged(LoggedType logged) {
    return logged.is(LoggedType.BIT, (bits / 8) << 8 | bits % 8) ? this::read : null;
  }

  @Override
  public String literal(byte[] row, int cell) {
    return Long.toUnsignedString(Bytes.bigEndian(row, Cells.valueStart(row, cell), length));
  }

  private int read(byte[] bytes, int at, RowBuilder into) {
    if (bits == 1) {
      into.addBoolean(bytes[at] != 0);
    } else {
      into.addBytes(bytes, at, length);
    }
    return at + length;
  }
}
