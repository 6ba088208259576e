package dev.laketail.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CellsTest {
  @Test
  void aNumberHasOneEncodingAndReadsBackWhereverItStands() {
    Random random = new Random(1);
    RowBuilder builder = new RowBuilder();
    for (int i = 0; i < 20_000; i++) {
      long edge = (1L << random.nextInt(64)) + random.nextInt(3) - 1;
      long value = i % 2 == 0 ? random.nextLong() >> random.nextInt(64) : i % 4 == 1 ? edge : -edge;
      byte[] alone = builder.addLong(value).build();
      byte[] padded = builder.addLong(value).addString("eight or more bytes").build();

      assertThat(Cells.longValue(alone, 0)).isEqualTo(value);
      assertThat(Cells.longValue(padded, 0)).isEqualTo(value);
      assertThat(Cells.bigValue(alone, 0)).isEqualTo(BigInteger.valueOf(value));
      assertThat(builder.addUnscaled(BigInteger.valueOf(value)).build()).isEqualTo(alone);
    }
  }

  @Test
  void valuesOfEveryLengthKeepTheirPlaceAmongOtherCells() {
    for (int length : new int[] {0, 1, 251, 252, 253, 255, 256, 65_535, 65_536, 300_000}) {
      byte[] value = new byte[length];
      new Random(length).nextBytes(value);
      byte[] row =
          new RowBuilder()
              .addBytes(value)
              .addUnsent()
              .startRaw()
              .addLong(7)
              .addBytes(value)
              .addNull()
              .addBytes(value)
              .build();

      int raw = Cells.offsetOf(row, 2);
      assertThat(Cells.bytesValue(row, 0)).isEqualTo(value);
      assertThat(Cells.isUnsent(row, Cells.offsetOf(row, 1))).isTrue();
      assertThat(Values.of(ValueType.INT, row, raw)).isEqualTo(7);
      assertThat(Cells.bytesValue(row, Cells.rawText(row, raw))).isEqualTo(value);
      assertThat(Values.of(ValueType.STRING, row, Cells.offsetOf(row, 3))).isNull();
      assertThat(Cells.equal(row, 0, row, Cells.offsetOf(row, 4))).isTrue();
      assertThat(Cells.offsetOf(row, 5)).isEqualTo(row.length);
    }
  }
}
