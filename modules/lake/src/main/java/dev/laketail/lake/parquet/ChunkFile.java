package dev.laketail.lake.parquet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;

/** A Parquet file that is being put together from encoded column chunks. */
public final class ChunkFile {
  /** Pages carry zstd's checksum; Parquet's would copy each page once more. */
  private static final ParquetProperties PROPERTIES =
      ParquetProperties.builder().withPageWriteChecksumEnabled(false).build();

  private final String location;
  private final List<ColumnDescriptor> leaves;
  private final PositionOutputStream stream;
  private final ParquetFileWriter writer;
  private int rows;
  private long bytes;

  /** What Iceberg records of a finished file. */
  public record Summary(String location, long bytes, Metrics metrics, List<Long> splitOffsets) {}

  public ChunkFile(OutputFile file, MessageType schema) {
    this.location = file.location();
    this.leaves = schema.getColumns();
    this.stream = file.create();
    try {
      this.writer =
          new ParquetFileWriter(
              ParquetStreams.output(stream),
              schema,
              ParquetFileWriter.Mode.CREATE,
              0,
              0,
              null,
              PROPERTIES);
      writer.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String location() {
    return location;
  }

  public int rows() {
    return rows;
  }

  public long bytes() {
    return bytes;
  }

  /** Appends a row group, given as one chunk for each leaf of the schema. */
  public void append(int rowCount, List<ColumnChunk> chunks) {
    if (chunks.size() != leaves.size()) {
      throw new IllegalArgumentException(chunks.size() + " chunks for " + leaves);
    }
    try {
      writer.startBlock(rowCount);
      for (int i = 0; i < chunks.size(); i++) {
        ColumnChunk chunk = chunks.get(i);
        writer.startColumn(leaves.get(i), chunk.valueCount(), CompressionCodecName.ZSTD);
        if (chunk.dictionary() != null) {
          writer.writeDictionaryPage(chunk.dictionary());
        }
        writer.writeDataPage(
            chunk.valueCount(),
            chunk.uncompressedBytes(),
            chunk.page(),
            chunk.statistics(),
            rowCount,
            Encoding.RLE,
            Encoding.RLE,
            chunk.dictionary() == null ? Encoding.PLAIN : Encoding.RLE_DICTIONARY);
        writer.endColumn();
      }
      writer.endBlock();
      rows += rowCount;
      bytes = stream.getPos();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Summary finish(MetricsConfig metrics) {
    try {
      writer.end(Map.of());
      return new Summary(
          location,
          stream.storedLength(),
          ParquetUtil.footerMetrics(writer.getFooter(), Stream.empty(), metrics),
          ParquetUtil.getSplitOffsets(writer.getFooter()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Closes a file that will not be finished. */
  public void abandon() throws IOException {
    stream.close();
  }
}
