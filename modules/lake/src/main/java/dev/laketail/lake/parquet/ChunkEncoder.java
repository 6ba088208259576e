package dev.laketail.lake.parquet;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bitpacking.BytePacker;
import org.apache.parquet.column.values.bitpacking.Packer;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Turns rows into column chunks, a whole column at a time. Parquet's own column writers take a call
 * and an object per cell and hold several copies of a large value.
 *
 * <pre>
 * page = [repetition levels] [definition levels] (plain values | bit width, dictionary ids)
 * </pre>
 */
public final class ChunkEncoder {
  private static final ThreadLocal<ChunkEncoder> OF_THREAD =
      ThreadLocal.withInitial(ChunkEncoder::new);

  /** Longer runs make some readers allocate more than they need. */
  private static final int MAX_PACKED_GROUPS = 63;

  private final PageBuffer page = new PageBuffer();
  private final LeafValues values = new LeafValues();
  private final ValueDictionary dictionary = new ValueDictionary();

  private ChunkEncoder() {}

  /**
   * Encodes cell {@code i} of every row as leaf {@code i}. A null row stands for a struct that is
   * NULL. Where all rows are the same array, the cost does not depend on their number.
   */
  public static List<ColumnChunk> encode(List<ColumnDescriptor> leaves, byte[][] rows) {
    ChunkEncoder encoder = OF_THREAD.get();
    boolean uniform = isUniform(rows);
    int[] cursors = new int[rows.length];
    List<ColumnChunk> chunks = new ArrayList<>(leaves.size());
    for (ColumnDescriptor leaf : leaves) {
      int cursor = cursors[0];
      encoder.values.collect(leaf, rows, uniform ? 1 : rows.length, cursors);
      if (uniform && encoder.values.levelCount > 1) { // The levels of a list are no single run.
        Arrays.fill(cursors, cursor);
        encoder.values.collect(leaf, rows, rows.length, cursors);
        chunks.add(encoder.chunk(leaf, rows, 1));
      } else {
        chunks.add(encoder.chunk(leaf, rows, uniform ? rows.length : 1));
      }
    }
    return chunks;
  }

  private static boolean isUniform(byte[][] rows) {
    for (byte[] row : rows) {
      if (row != rows[0]) {
        return false;
      }
    }
    return true;
  }

  /** Encodes what was collected; with {@code repeat} above one, that is a single level. */
  private ColumnChunk chunk(ColumnDescriptor leaf, byte[][] rows, int repeat) {
    PrimitiveType type = leaf.getPrimitiveType();
    Statistics<?> statistics = Statistics.createStats(type);
    statistics.incrementNumNulls((long) (values.levelCount - values.count) * repeat);
    DictionaryPage dictionaryPage = null;
    if (type.getPrimitiveTypeName() != PrimitiveTypeName.BOOLEAN
        && values.count * repeat > 1
        && dictionary.build(rows, values, type.getPrimitiveTypeName().javaType.isPrimitive())) {
      page.start();
      new PlainValues(rows, dictionary.rowNumbers, dictionary.cells, dictionary.count)
          .write(type, page, statistics);
      int size = page.uncompressedBytes();
      dictionaryPage = new DictionaryPage(page.finish(), size, dictionary.count, Encoding.PLAIN);
    }
    page.start();
    writeLevels(values.repetitions, leaf.getMaxRepetitionLevel(), repeat);
    writeLevels(values.definitions, leaf.getMaxDefinitionLevel(), repeat);
    if (dictionaryPage != null) {
      int width = Math.max(1, BytesUtils.getWidthFromMaxInt(dictionary.count - 1));
      page.writeNumber(width, 1);
      byte[] ids = runs(dictionary.ids, values.count, width, repeat);
      page.write(ids, 0, ids.length);
    } else if (repeat == 1 || values.count == 0) {
      new PlainValues(rows, values.rowNumbers, values.cells, values.count)
          .write(type, page, statistics);
    } else {
      int[] cells = new int[repeat];
      Arrays.fill(cells, values.cells[0]);
      new PlainValues(rows, new int[repeat], cells, repeat).write(type, page, statistics);
    }
    int size = page.uncompressedBytes();
    BytesInput compressed = page.finish();
    return new ColumnChunk(
        dictionaryPage, compressed, size, values.levelCount * repeat, statistics);
  }

  private void writeLevels(int[] levels, int maxLevel, int repeat) {
    if (maxLevel > 0) {
      byte[] runs =
          runs(levels, values.levelCount, BytesUtils.getWidthFromMaxInt(maxLevel), repeat);
      page.writeNumber(runs.length, Integer.BYTES);
      page.write(runs, 0, runs.length);
    }
  }

  /** One repeated run if all are equal, else bit-packed runs; compression finds the rest. */
  private static byte[] runs(int[] numbers, int count, int width, int repeat) {
    if (Arrays.equals(numbers, 0, count - 1, numbers, 1, count)) {
      byte[] run = new byte[9];
      int size = 0;
      for (long header = 2L * count * repeat; header != 0; header >>>= 7) {
        run[size++] = (byte) (header > 0x7f ? header | 0x80 : header);
      }
      for (int shift = 0; shift < width; shift += Byte.SIZE) {
        run[size++] = (byte) (numbers[0] >>> shift);
      }
      return Arrays.copyOf(run, size);
    }
    BytePacker packer = Packer.LITTLE_ENDIAN.newBytePacker(width);
    int groups = (count + 7) / 8;
    byte[] packed = new byte[groups * width + (groups + MAX_PACKED_GROUPS - 1) / MAX_PACKED_GROUPS];
    int size = 0;
    for (int group = 0; group < groups; group++) {
      if (group % MAX_PACKED_GROUPS == 0) {
        packed[size++] = (byte) (Math.min(MAX_PACKED_GROUPS, groups - group) << 1 | 1);
      }
      if (group * 8 + 8 <= count) {
        packer.pack8Values(numbers, group * 8, packed, size);
      } else {
        int[] last = Arrays.copyOf(Arrays.copyOfRange(numbers, group * 8, count), 8);
        packer.pack8Values(last, 0, packed, size);
      }
      size += width;
    }
    return packed;
  }
}
