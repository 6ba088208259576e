package dev.laketail.pipeline.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import java.math.BigInteger;
import org.junit.jupiter.api.Test;

class ConversionTest {
  private static final ValueType MONEY = ValueType.decimal(5, 2);
  private static final long DAY_MICROS = 86_400_000_000L;

  @Test
  void aValueGoesThroughItsText() {
    assertConverts(ValueType.INT, number(-7), ValueType.STRING, text("-7"));
    assertConverts(MONEY, cents(1250), ValueType.STRING, text("12.50"));
    assertConverts(ValueType.STRING, text(" 42 "), ValueType.LONG, number(42));
    assertConverts(MONEY, cents(1200), ValueType.INT, number(12));
    assertConverts(ValueType.INT, number(2), ValueType.BOOLEAN, truth());
    assertConverts(ValueType.BOOLEAN, truth(), ValueType.INT, number(1));
    assertConverts(ValueType.DATE, number(3), ValueType.TIMESTAMP, number(3 * DAY_MICROS));
    assertConverts(ValueType.TIMESTAMPTZ, number(-1), ValueType.DATE, number(-1));
    assertConverts(
        ValueType.TIMESTAMP, number(DAY_MICROS + 1), ValueType.TIMESTAMPTZ, number(DAY_MICROS + 1));
  }

  @Test
  void aDecimalIsRoundedAwayFromZeroAtAHalf() {
    assertConverts(ValueType.STRING, text("1.005"), MONEY, cents(101));
    assertConverts(ValueType.STRING, text("-1.005"), MONEY, cents(-101));
  }

  @Test
  void aValueThatDoesNotFitIsNullAndKeepsItsText() {
    assertUnfit("seven", ValueType.INT);
    assertUnfit("2147483648", ValueType.INT);
    assertUnfit("999.995", MONEY);
    assertUnfit("1e999999999", MONEY);
    assertUnfit("2027-02-30", ValueType.DATE);
    assertUnfit("+999999999-01-01", ValueType.DATE);
    assertUnfit("+999999999-01-01", ValueType.TIMESTAMP);
    assertUnfit("1", ValueType.listOf(ValueType.INT));
  }

  @Test
  void whatTheOldTypeCouldNotHoldMayFitTheNew() {
    byte[] raw = new RowBuilder().startRaw().addNull().addString("NaN").build();

    assertConverts(MONEY, raw, ValueType.DOUBLE, new RowBuilder().addDouble(Double.NaN).build());
  }

  private static void assertUnfit(String text, ValueType to) {
    byte[] cell = convert(ValueType.STRING, text(text), to);

    assertThat(Cells.isRaw(cell, 0)).as("%s as %s", text, to).isTrue();
    assertThat(Cells.isNull(cell, Cells.stored(cell, 0))).isTrue();
    assertThat(Cells.stringValue(cell, Cells.rawText(cell, 0))).isEqualTo(text);
  }

  private static void assertConverts(ValueType from, byte[] cell, ValueType to, byte[] expected) {
    assertThat(convert(from, cell, to)).as("%s to %s", from, to).isEqualTo(expected);
  }

  private static byte[] convert(ValueType from, byte[] cell, ValueType to) {
    RowBuilder converted = new RowBuilder();
    new Conversion(0, from, 1, to).add(cell, 0, converted);
    return converted.build();
  }

  private static byte[] number(long value) {
    return new RowBuilder().addLong(value).build();
  }

  private static byte[] cents(long value) {
    return new RowBuilder().addUnscaled(BigInteger.valueOf(value)).build();
  }

  private static byte[] text(String value) {
    return new RowBuilder().addString(value).build();
  }

  private static byte[] truth() {
    return new RowBuilder().addBoolean(true).build();
  }
}
