package dev.laketail.mysql.value;

import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;

/** BINARY, VARBINARY and the BLOBs. The log leaves out the zeros at the end of a BINARY. */
final class BinaryCodec extends StringCodec {
  private static final byte[] ZEROS = new byte[255];

  private final Declaration type;
  private final int paddedBytes;

  BinaryCodec(Declaration type) {
    this.type = type;
    paddedBytes = type.isPadded() ? type.size() : 0;
  }

  @Override
  public ValueType type() {
    return ValueType.BINARY;
  }

  @Override
  public String literal(byte[] row, int cell) {
    return Bytes.hexLiteral(row, cell);
  }

  @Override
  boolean isLoggedAs(LoggedType logged) {
    return matches(type, logged);
  }

  @Override
  void add(byte[] bytes, int start, int end, RowBuilder into) {
    int missing = paddedBytes - (end - start);
    if (missing <= 0) {
      into.addBytes(bytes, start, end - start);
    } else {
      TextBuffer.scratch().append(bytes, start, end).append(ZEROS, 0, missing).addTo(into);
    }
  }
}
