package dev.laketail.pipeline.derive;

import dev.laketail.core.RowBuilder;
import dev.laketail.lake.Partition;
import dev.laketail.lake.TableFiles;
import dev.laketail.pipeline.store.Entry;
import dev.laketail.pipeline.store.Key;
import dev.laketail.pipeline.store.KeyStore;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;

/** Numbers the data files of a table's silver and history, so that a locator fits a long. */
final class FileNumbers {
  private final KeyStore store;

  FileNumbers(KeyStore store) {
    this.store = store;
  }

  int add(TableFiles table, String location, Partition partition) {
    String description =
        table.toJson(
            DataFiles.builder(table.spec())
                .withPath(location)
                .withFormat(FileFormat.PARQUET)
                .withPartition(partition)
                .withFileSizeInBytes(0)
                .withRecordCount(0)
                .build());
    synchronized (store) {
      int number = Math.toIntExact(store.keyCount());
      while (store.get(key(number)) != null) {
        number++;
      }
      store.put(new Entry(key(number), new byte[0], description.getBytes(StandardCharsets.UTF_8)));
      return number;
    }
  }

  /** Returns the file's location and partition. */
  ContentFile<?> get(TableFiles table, int number) {
    synchronized (store) {
      Entry entry = Objects.requireNonNull(store.get(key(number)), "unknown file number");
      return table.fromJson(new String(entry.row(), StandardCharsets.UTF_8));
    }
  }

  private static Key key(int number) {
    return Key.of(0, new RowBuilder().addLong(number).build());
  }
}
