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
import org.jspecify.annotations.Nullable;

/**
 * Reads a Parquet file of any writer back into rows, the reverse of {@link ChunkEncoder}. Columns
 * are matched by field id, and one that the file lacks is NULL.
 */
public final class RowReader implements AutoCloseable {
  private static final PrimitiveConverter UNUSED = new PrimitiveConverter() {};

  private final ParquetFileReader file;
  private final List<List<ColumnDescriptor>> parts;
  private final Map<Integer, ColumnDescriptor> stored = new HashMap<>();
  private final List<List<@Nullable ColumnReader>> readers = new ArrayList<>();
  private final RowBuilder row = new RowBuilder();
  private final RowBuilder elements = new RowBuilder();
  private long rowsLeftInGroup;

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
      for (ColumnReader reader : readers.get(part)) {
        if (reader == null) {
          row.addNull();
        } else {
          present = readCell(reader);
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
      List<@Nullable ColumnReader> ofPart = new ArrayList<>();
      for (ColumnDescriptor wanted : part) {
        ColumnDescriptor leaf = stored.get(fieldId(wanted));
        ofPart.add(
            leaf == null
                ? null
                : new ColumnReaderImpl(leaf, pages.getPageReader(leaf), UNUSED, null));
      }
      readers.add(ofPart);
    }
    return true;
  }

  /** Returns false if the struct around the cell is NULL. */
  private boolean readCell(ColumnReader reader) {
    ColumnDescriptor leaf = reader.getDescriptor();
    int level = reader.getCurrentDefinitionLevel();
    int nullLevel = LeafValues.nullLevel(leaf);
    if (leaf.getMaxRepetitionLevel() == 0 || level <= nullLevel) {
      readValue(reader, row);
    } else if (level == nullLevel + 1) {
      row.addBytes(new byte[0]);
      reader.consume();
    } else {
      do {
        readValue(reader, elements);
      } while (reader.getCurrentRepetitionLevel() > 0);
      row.addBytes(elements.build());
    }
    return level >= nullLevel;
  }

  private static void readValue(ColumnReader reader, RowBuilder out) {
    ColumnDescriptor leaf = reader.getDescriptor();
    if (reader.getCurrentDefinitionLevel() < leaf.getMaxDefinitionLevel()) {
      out.addNull();
    } else {
      switch (leaf.getPrimitiveType().getPrimitiveTypeName()) {
        case BOOLEAN -> out.addBoolean(reader.getBoolean());
        case INT32 -> out.addLong(reader.getInteger());
        case INT64 -> out.addLong(reader.getLong());
        case FLOAT -> out.addFloat(reader.getFloat());
        case DOUBLE -> out.addDouble(reader.getDouble());
        case BINARY -> addBytes(reader.getBinary().toByteBuffer(), out);
        case FIXED_LEN_BYTE_ARRAY -> out.addUnscaled(new BigInteger(reader.getBinary().getBytes()));
        case INT96 -> throw new IllegalArgumentException("not a lake type: " + leaf);
      }
    }
    reader.consume();
  }

  @SuppressWarnings("ByteBufferBackingArray") // Pages are read onto the heap.
  private static void addBytes(ByteBuffer value, RowBuilder out) {
    out.addBytes(value.array(), value.arrayOffset() + value.position(), value.remaining());
  }

  private static int fieldId(ColumnDescriptor leaf) {
    return leaf.getPrimitiveType().getId().intValue();
  }
}
