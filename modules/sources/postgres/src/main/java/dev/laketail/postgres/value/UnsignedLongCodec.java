package dev.laketail.postgres.value;

import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import java.math.BigInteger;

/** The type xid8, whose upper half a long cannot hold. */
final class UnsignedLongCodec extends PrintedCodec {
  UnsignedLongCodec() {
    super(ValueType.decimal(20, 0));
  }

  @Override
  public void readText(byte[] bytes, int offset, int length, RowBuilder out) {
    out.addUnscaled(new BigInteger(ascii(bytes, offset, length)));
  }
}
