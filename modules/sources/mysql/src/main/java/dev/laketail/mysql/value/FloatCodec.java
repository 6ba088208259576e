package dev.laketail.mysql.value;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import org.jspecify.annotations.Nullable;

/** FLOAT and DOUBLE, which have all their bits in both forms. */
final class FloatCodec implements Codec {
  private final boolean wide;

  FloatCodec(boolean wide) {
    this.wide = wide;
  }

  @Override
  public ValueType type() {
    return wide ? ValueType.DOUBLE : ValueType.FLOAT;
  }

  @Override
  public int readResult(byte[] bytes, int at, RowBuilder into) {
    if (wide) {
      into.addDouble(Double.longBitsToDouble(Bytes.littleEndian(bytes, at, Double.BYTES)));
      return at + Double.BYTES;
    }
    into.addFloat(Float.intBitsToFloat((int) Bytes.littleEndian(bytes, at, Float.BYTES)));
    return at + Float.BYTES;
  }

  @Override
  public @Nullable LoggedReader logged(LoggedType logged) {
    return logged.code() == (wide ? LoggedType.DOUBLE : LoggedType.FLOAT) ? this::readResult : null;
  }

  /** The server compares doubles, and takes a literal for one only if it has an exponent. */
  @Override
  public String literal(byte[] row, int cell) {
    long bits = Cells.longValue(row, cell);
    String text =
        Double.toString(wide ? Double.longBitsToDouble(bits) : Float.intBitsToFloat((int) bits));
    return text.contains("E") ? text : text + "E0";
  }
}
