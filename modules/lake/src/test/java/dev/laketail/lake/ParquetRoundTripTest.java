package dev.laketail.lake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import dev.laketail.core.Values;
import dev.laketail.lake.parquet.ChunkEncoder;
import dev.laketail.lake.parquet.RowReader;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ParquetRoundTripTest {
  private static final List<ValueType> SCALARS =
      List.of(
          ValueType.STRING,
          ValueType.LONG,
          ValueType.decimal(38, 10),
          ValueType.decimal(18, 0),
          ValueType.decimal(9, 9),
          ValueType.BINARY,
          ValueType.BOOLEAN,
          ValueType.INT,
          ValueType.FLOAT,
          ValueType.DOUBLE,
          ValueType.DATE,
          ValueType.TIMESTAMP,
          ValueType.TIMESTAMPTZ);

  /** The first columns, whose statistics a search by value relies on. */
  private static final int SEARCHED = 6;

  @TempDir Path folder;

  static IntStream seeds() {
    return IntStream.range(0, 12);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void icebergAndOurReaderReturnWhatWasEncoded(int seed) throws IOException {
    Random random = new Random(seed);
    List<ValueType> types = new ArrayList<>(SCALARS);
    SCALARS.forEach(type -> types.add(ValueType.listOf(type)));
    try (Lake lake = Lake.openOrCreate(LakeSettings.at(folder))) {
      LakeTable table = lake.table("test", "values");
      LakeTable.Draft draft = table.draft(schema(types), PartitionSpec.unpartitioned());
      TableFiles files = draft.files();
      MessageType layout =
          files.fileSchema(IntStream.range(0, types.size()).mapToObj(i -> "c" + i).toList());
      DataWriter writer = new DataWriter(files, layout);
      List<byte[]> written = new ArrayList<>();
      for (int size : new int[] {1, 2, 9, 505, 1 + random.nextInt(3000)}) {
        byte[][] rows = rows(types, size, random);
        writer.append(size, ChunkEncoder.encode(layout.getColumns(), rows));
        written.addAll(Arrays.asList(rows));
      }
      DataFile file = writer.finish().get(0);
      table.publish(draft, new FileSet(List.of(file), List.of()), "");

      Table iceberg = lake.catalog().loadTable(TableIdentifier.of("test", "values"));
      List<List<Object>> expected = written.stream().map(row -> values(types, row)).toList();
      assertThat(read(iceberg, Expressions.alwaysTrue())).isEqualTo(expected);
      for (int column = 0; column < SEARCHED; column++) {
        Object value = expected.get(random.nextInt(expected.size())).get(column);
        int at = column;
        assertThat(
                read(
                    iceberg,
                    value == null
                        ? Expressions.isNull("c" + at)
                        : Expressions.equal("c" + at, value)))
            .hasSize(
                (int) expected.stream().filter(row -> Objects.equals(row.get(at), value)).count());
      }
      try (RowReader reader = files.read(file, List.of(layout.getColumns()))) {
        byte[][] row = new byte[1][];
        for (byte[] original : written) {
          assertThat(reader.next(row)).isTrue();
          assertThat(row[0]).isEqualTo(original);
        }
        assertThat(reader.next(row)).isFalse();
      }
    }
  }

  private static Schema schema(List<ValueType> types) {
    AtomicInteger ids = new AtomicInteger(1000);
    return new Schema(
        IntStream.range(0, types.size())
            .mapToObj(
                i ->
                    Types.NestedField.optional(
                        i + 1, "c" + i, IcebergTypes.of(types.get(i), ids::incrementAndGet)))
            .toList());
  }

  /** Rows that are all one array, or whose columns each have few or many values and NULLs. */
  private static byte[][] rows(List<ValueType> types, int count, Random random) {
    int[] distinct = random.ints(types.size(), 0, 4).map(i -> 1 << (i * 6)).toArray();
    int[] nullPercent = random.ints(types.size(), 0, 4).map(i -> i == 3 ? 100 : i * 20).toArray();
    long salt = random.nextLong();
    byte[][] rows = new byte[count][];
    RowBuilder row = new RowBuilder();
    for (int i = 0; i < count; i++) {
      for (int column = 0; column < types.size(); column++) {
        if (random.nextInt(100) < nullPercent[column]) {
          row.addNull();
        } else {
          add(types.get(column), new Random(salt * (1 + random.nextInt(distinct[column]))), row);
        }
      }
      rows[i] = row.build();
    }
    if (random.nextInt(4) == 0) {
      Arrays.fill(rows, rows[0]);
    }
    return rows;
  }

  private static void add(ValueType type, Random random, RowBuilder row) {
    long number = random.nextLong() >> random.nextInt(64);
    switch (type.kind()) {
      case BOOLEAN -> row.addBoolean(number < 0);
      case INT, DATE -> row.addLong((int) number);
      case LONG, TIMESTAMP, TIMESTAMPTZ -> row.addLong(number);
      case FLOAT -> row.addFloat(Float.intBitsToFloat((int) number));
      case DOUBLE -> row.addDouble(Double.longBitsToDouble(number));
      case DECIMAL -> {
        BigInteger size = new BigInteger(random.nextInt(128), random);
        BigInteger fitting = size.mod(BigInteger.TEN.pow(type.precision()));
        row.addUnscaled(number < 0 ? fitting.negate() : fitting);
      }
      case STRING -> {
        String piece = List.of("a", "é", "語", "\uDBFF\uDFFF", "\u007f").get(random.nextInt(5));
        row.addString(
            piece.repeat(random.nextInt(4) * random.nextInt(200)) + (number > 0 ? number : ""));
      }
      case BINARY -> {
        byte[] bytes = new byte[random.nextInt(3) * random.nextInt(400)];
        Arrays.fill(bytes, (byte) number);
        row.addBytes(bytes);
      }
      case LIST -> {
        RowBuilder elements = new RowBuilder();
        for (int left = random.nextInt(4); left > 0; left--) {
          if (random.nextInt(4) == 0) {
            elements.addNull();
          } else {
            add(type.element(), random, elements);
          }
        }
        row.addBytes(elements.build());
      }
      default -> throw new AssertionError(type);
    }
  }

  private static List<Object> values(List<ValueType> types, byte[] row) {
    List<Object> values = new ArrayList<>();
    for (int at = 0; at < row.length; at = Cells.next(row, at)) {
      values.add(Values.of(types.get(values.size()), row, at));
    }
    return values;
  }

  private static List<List<Object>> read(Table table, Expression filter) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).where(filter).build()) {
      for (Record record : records) {
        rows.add(IntStream.range(0, record.size()).mapToObj(i -> plain(record.get(i))).toList());
      }
    }
    return rows;
  }

  private static Object plain(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(ParquetRoundTripTest::plain).toList();
    }
    return value instanceof OffsetDateTime time ? time.toInstant() : value;
  }
}
