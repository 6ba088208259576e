package dev.laketail.mysql.value;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import org.jspecify.annotations.Nullable;

/** FLOAT and DOUBLE, which have all their bits in both forms. */
final class FloatCodec implements Codec {
  private final boolean wide;

  /** Adding zero turns -0 into 0, and adding -0 changes nothing. */
  private final float zero;

  /** MariaDB can store and log -0, but gives 0 for it in every result. */
  FloatCodec(boolean wide, boolean mariaDb) {
    this.wide = wide;
    zero = mariaDb ? 0f : -0f;
  }

  @Override
  public ValueType type() {
    return wide ? ValueType.DOUBLE : ValueType.FLOAT;
  }

  @Override
  public int readResult(byte[] bytes, int at, RowBuilder into) {
    if (wide) {
      into.addDouble(Double.longBitsToDouble(Bytes.littleEndian(bytes, at, Double.BYTES)) + zero);
      return at + Double.BYTES;
    }
    into.addFloat(Float.intBitsToFloat((int) Bytes.littleEndian(bytes, at, Float.BYTES)) + zero);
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
