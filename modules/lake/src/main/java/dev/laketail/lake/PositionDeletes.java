package dev.laketail.lake;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.lake.parquet.ChunkEncoder;
import dev.laketail.lake.parquet.ChunkFile;
import dev.laketail.lake.parquet.ColumnChunk;
import dev.laketail.lake.parquet.RowReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.parquet.schema.MessageType;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Iceberg v2 position delete files. */
public final class PositionDeletes {
  private static final MessageType SCHEMA =
      ParquetSchemaUtil.convert(DeleteSchemaUtil.pathPosSchema(), "table");
  private static final int GROUP_ROWS = 1 << 17;

  private PositionDeletes() {}

  /** Reads each delete file once. Any other kind of delete is not ours. */
  static List<LiveFile> read(TableFiles table, TableContents contents) {
    Map<String, LiveFile> files = new LinkedHashMap<>();

    for (DataFile file : contents.dataFiles(Expressions.alwaysTrue(), Set.of())) {
      files.put(file.location(), new LiveFile(file, new RoaringBitmap()));

      if (file.specId() != table.spec().specId() || file.format() != FileFormat.PARQUET) {
        throw new ForeignChangeException(file.location());
      }
    }
    byte[][] row = new byte[1][];
    for (DeleteFile delete : contents.deleteFiles()) {
      if (delete.content() != FileContent.POSITION_DELETES
          || delete.format() != FileFormat.PARQUET) {
        throw new ForeignChangeException(delete.location());
      }
      try (RowReader reader = table.read(delete, List.of(SCHEMA.getColumns()))) {
        while (reader.next(row)) {
          LiveFile file = files.get(Cells.stringValue(row[0], 0));
          if (file != null) {
            file.dead().add(Math.toIntExact(Cells.longValue(row[0], Cells.next(row[0], 0))));
          }
        }
      }
    }
    return List.copyOf(files.values());
  }

  /** Writes one partition's dead positions, which are given by the location of their file. */
  public static DeleteFile write(
      TableFiles table, Partition partition, SortedMap<String, RoaringBitmap> dead) {
    ChunkFile file = table.create(table.newLocation("-deletes"), SCHEMA);
    long total = dead.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
    byte[][] paths = new byte[(int) Math.min(total, GROUP_ROWS)][];
    byte[][] positions = new byte[paths.length][];
    RowBuilder row = new RowBuilder();
    int count = 0;
    for (var entry : dead.entrySet()) {
      byte[] path = row.addString(entry.getKey()).build();
      for (IntIterator each = entry.getValue().getIntIterator(); each.hasNext(); ) {
        if (count == paths.length) {
          append(file, paths, positions);
          count = 0;
        }
        paths[count] = path;
        positions[count++] = row.addLong(each.next()).build();
      }
    }
    append(file, Arrays.copyOf(paths, count), Arrays.copyOf(positions, count));
    ChunkFile.Summary written = file.finish(MetricsConfig.forPositionDelete());
    return FileMetadata.deleteFileBuilder(table.spec())
        .ofPositionDeletes()
        .withPath(written.location())
        .withFormat(FileFormat.PARQUET)
        .withPartition(partition)
        .withFileSizeInBytes(written.bytes())
        .withMetrics(written.metrics())
        .withSplitOffsets(written.splitOffsets())
        .build();
  }

  private static void append(ChunkFile file, byte[][] paths, byte[][] positions) {
    List<ColumnChunk> chunks = new ArrayList<>();
    chunks.addAll(ChunkEncoder.encode(SCHEMA.getColumns().subList(0, 1), paths));
    chunks.addAll(ChunkEncoder.encode(SCHEMA.getColumns().subList(1, 2), positions));
    file.append(paths.length, chunks);
  }
}
