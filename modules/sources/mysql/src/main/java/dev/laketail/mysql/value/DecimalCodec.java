package dev.laketail.mysql.value;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * DECIMAL: text in a result and packed in the log. Values of up to 18 digits take a path without
 * objects, whatever the width of their column.
 */
final class DecimalCodec implements Codec {
  private final int precision;
  private final int scale;
  private final int packedBytes;
  private final boolean asText;

  DecimalCodec(int precision, int scale) {
    this.precision = precision;
    this.scale = scale;
    packedBytes = PackedDecimals.size(precision, scale);
    asText = precision > ValueType.MAX_DECIMAL_PRECISION;
  }

  @Override
  public ValueType type() {
    return asText ? ValueType.STRING : ValueType.decimal(precision, scale);
  }

  @Override
  public int readResult(byte[] bytes, int at, RowBuilder into) {
    int end = at + 1 + bytes[at];
    addPrinted(bytes, at + 1, end, into);
    return end;
  }

  @Override
  public @Nullable LoggedReader logged(LoggedType logged) {
    return logged.is(LoggedType.DECIMAL, scale << 8 | precision) ? this::readLogged : null;
  }

  @Override
  public String literal(byte[] row, int cell) {
    BigDecimal value =
        asText
            ? new BigDecimal(Cells.stringValue(row, cell))
            : new BigDecimal(Cells.bigValue(row, cell), scale);
    return value.toPlainString();
  }

  private int readLogged(byte[] bytes, int at, RowBuilder into) {
    if (precision <= PackedDecimals.LONG_DIGITS) {
      into.addLong(PackedDecimals.unscaled(bytes, at, precision, scale));
    } else {
      TextBuffer text = TextBuffer.scratch();
      PackedDecimals.print(bytes, at, precision, scale, text);
      addPrinted(text.array(), 0, text.size(), into);
    }
    return at + packedBytes;
  }

  private void addPrinted(byte[] text, int start, int end, RowBuilder into) {
    if (scale > 0 && (end - start <= scale || text[end - scale - 1] != '.')) {
      throw new UnreadableValue("a DECIMAL value does not have its column's scale");
    }
    long magnitude = asText ? -1 : magnitude(text, start, end);
    if (magnitude >= 0) {
      into.addLong(text[start] == '-' ? -magnitude : magnitude);
      return;
    }
    // This also drops the zeros of ZEROFILL.
    BigDecimal value = new BigDecimal(new String(text, start, end - start, StandardCharsets.UTF_8));
    if (asText) {
      into.addString(value.toPlainString());
    } else {
      into.addUnscaled(value.unscaledValue());
    }
  }

  /** Returns the digits as one number, or -1 if a long may not hold them. */
  private static long magnitude(byte[] text, int start, int end) {
    long magnitude = 0;
    for (int at = start; at < end; at++) {
      if (text[at] >= '0') {
        if (magnitude >= Long.MAX_VALUE / 10) {
          return -1;
        }
        magnitude = magnitude * 10 + (text[at] - '0');
      }
    }
    return magnitude;
  }
}
