package dev.laketail.lake.parquet;

import dev.laketail.core.RowBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.io.InputFile;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.bytes.DirectByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Reads a Parquet file of any writer back into rows, the reverse of {@link ChunkEncoder}. Columns
 * are matched by field id, one that the file lacks is NULL, and a float is widened where a double
 * is wanted.
 */
public final class RowReader implements AutoCloseable {
  private static final PrimitiveConverter UNUSED = new PrimitiveConverter() {};

  private final ParquetFileReader file;
  private final List<List<ColumnDescriptor>> parts;
  private final Map<Integer, ColumnDescriptor> stored = new HashMap<>();
  private final List<@Nullable Leaf[]> readers = new ArrayList<>();
  private final RowBuilder row = new RowBuilder();
  private final RowBuilder elements = new RowBuilder();
  private long rowsLeftInGroup;

  /** A column of the open row group, with what each of its cells would otherwise look up. */
  private record Leaf(
      ColumnReader reader,
      PrimitiveTypeName type,
      boolean doubles,
      boolean repeated,
      int nullLevel,
      int valueLevel) {
    static Leaf of(ColumnDescriptor stored, ColumnDescriptor wanted, PageReadStore pages) {
      return new Leaf(
          new ColumnReaderImpl(stored, pages.getPageReader(stored), UNUSED, null),
          stored.getPrimitiveType().getPrimitiveTypeName(),
          wanted.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.DOUBLE,
          stored.getMaxRepetitionLevel() > 0,
          LeafValues.nullLevel(stored),
          stored.getMaxDefinitionLevel());
    }
  }

  /** Each part is a list of leaves that are read into a row of their own. */
  public RowReader(InputFile input, List<List<ColumnDescriptor>> parts) {
    this.parts = parts;
    try {
      ParquetReadOptions options =
          ParquetReadOptions.builder(new PlainParquetConfiguration())
              .withAllocator(new DirectByteBufferAllocator()) // Leaves the heap to huge values.
              .build();
      file = ParquetFileReader.open(ParquetStreams.input(input), options);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<Integer> wanted = parts.stream().flatMap(List::stream).map(RowReader::fieldId).toList();
    for (ColumnDescriptor leaf : file.getFileMetaData().getSchema().getColumns()) {
      if (wanted.contains(fieldId(leaf))) {
        stored.put(fieldId(leaf), leaf);
      }
    }
    file.setRequestedSchema(List.copyOf(stored.values()));
  }

  /** Reads the next record into one row per part, null for a NULL struct. False at the end. */
  public boolean next(byte[][] rows) {
    while (rowsLeftInGroup == 0) {
      if (!openRowGroup()) {
        return false;
      }
    }
    rowsLeftInGroup--;
    for (int part = 0; part < rows.length; part++) {
      boolean present = true;
      for (Leaf leaf : readers.get(part)) {
        if (leaf == null) {
          row.addNull();
        } else {
          present = readCell(leaf);
        }
      }
      rows[part] = present ? row.build() : null;
      row.clear();
    }
    if (rowsLeftInGroup == 0) {
      readers.clear(); // Their pages may be huge.
    }
    return true;
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean openRowGroup() {
    PageReadStore pages;
    try {
      pages = file.readNextRowGroup();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (pages == null) {
      return false;
    }
    rowsLeftInGroup = pages.getRowCount();
    for (List<ColumnDescriptor> part : parts) {
      @Nullable Leaf[] leaves = new Leaf[part.size()];
      for (int i = 0; i < leaves.length; i++) {
        ColumnDescriptor found = stored.get(fieldId(part.get(i)));
        leaves[i] = found == null ? null : Leaf.of(found, part.get(i), pages);
      }
      readers.add(leaves);
    }
    return true;
  }

  /** Returns false if the struct around the cell is NULL. */
  private boolean readCell(Leaf leaf) {
    ColumnReader reader = leaf.reader();
    int level = reader.getCurrentDefinitionLevel();
    if (!leaf.repeated() || level <= leaf.nullLevel()) {
      readValue(leaf, row);
    } else if (level == leaf.nullLevel() + 1) {
      row.addBytes(new byte[0]);
      reader.consume();
    } else {
      do {
        readValue(leaf, elements);
      } while (reader.getCurrentRepetitionLevel() > 0);
      row.addBytes(elements.build());
    }
    return level >= leaf.nullLevel();
  }

  private static void readValue(Leaf leaf, RowBuilder out) {
    ColumnReader reader = leaf.reader();
    if (reader.getCurrentDefinitionLevel() < leaf.valueLevel()) {
      out.addNull();
    } else {
      switch (leaf.type()) {
        case BOOLEAN -> out.addBoolean(reader.getBoolean());
        case INT32 -> out.addLong(reader.getInteger());
        case INT64 -> out.addLong(reader.getLong());
        case FLOAT -> addFloat(reader.getFloat(), leaf.doubles(), out);
        case DOUBLE -> out.addDouble(reader.getDouble());
        case BINARY -> addBytes(reader.getBinary().toByteBuffer(), out);
        case FIXED_LEN_BYTE_ARRAY -> out.addUnscaled(new BigInteger(reader.getBinary().getBytes()));
        case INT96 -> throw new IllegalArgumentException("not a lake type: " + leaf.type());
      }
    }
    reader.consume();
  }

  private static void addFloat(float value, boolean asDouble, RowBuilder out) {
    if (asDouble) {
      out.addDouble(value);
    } else {
      out.addFloat(value);
    }
  }

  @SuppressWarnings("ByteBufferBackingArray") // Pages are read onto the heap.
  private static void addBytes(ByteBuffer value, RowBuilder out) {
    out.addBytes(value.array(), value.arrayOffset() + value.position(), value.remaining());
  }

  private static int fieldId(ColumnDescriptor leaf) {
    return leaf.getPrimitiveType().getId().intValue();
  }
}
