package dev.laketail.lake;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;

/**
 * The files of one snapshot, straight from its manifests. A scan would pair each data file with
 * each later delete file, which grows with the square of the commits.
 */
public final class TableContents {
  private final TableMetadata metadata;
  private final FileIO io;
  private final List<ManifestFile> data;
  private final List<ManifestFile> deletes;

  TableContents(TableMetadata metadata, FileIO io) {
    Snapshot snapshot = metadata.currentSnapshot();
    this.metadata = metadata;
    this.io = io;
    this.data = snapshot == null ? List.of() : snapshot.dataManifests(io);
    this.deletes = snapshot == null ? List.of() : snapshot.deleteManifests(io);
  }

  /** Counts the rows of all data files, deleted or not. */
  public long records() {
    return data.stream().mapToLong(each -> each.addedRowsCount() + each.existingRowsCount()).sum();
  }

  /** Lists the files that may hold matching rows, with the statistics of some fields. */
  public List<DataFile> dataFiles(Expression filter, Set<Integer> fieldIds) {
    List<DataFile> files = new ArrayList<>();
    for (ManifestFile manifest : data) {
      forEach(
          ManifestFiles.read(manifest, io, metadata.specsById()).filterRows(filter),
          file -> files.add(file.copyWithStats(fieldIds)));
    }
    return files;
  }

  public List<DeleteFile> deleteFiles() {
    List<DeleteFile> files = new ArrayList<>();
    for (ManifestFile manifest : deletes) {
      forEach(
          ManifestFiles.readDeleteManifest(manifest, io, metadata.specsById()),
          file -> files.add(file.copyWithoutStats()));
    }
    return files;
  }

  private static <T> void forEach(CloseableIterable<T> items, Consumer<T> consumer) {
    try (items) {
      items.forEach(consumer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
