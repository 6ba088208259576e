package dev.laketail.bench;

import dev.laketail.testkit.Checksum;
import dev.laketail.testkit.OpenVersions;
import dev.laketail.testkit.PyIceberg;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Compares a lake with its source through PyIceberg, which shares no code with laketail. */
final class LakeCheck {
  private LakeCheck() {}

  /** Fails unless silver, and the current rows of history, equal each source table. */
  static void requireEqual(SourceDatabase source, Path lake) {
    for (String table : source.tables()) {
      List<String> columns = source.columnNames(table);
      CompletableFuture<Checksum> expected =
          CompletableFuture.supplyAsync(() -> source.database().checksum(table));
      String silver = "silver." + table;
      Checksum ofSilver = PyIceberg.shared().checksum(lake, silver, columns.toArray(String[]::new));
      requireEqual(silver, ofSilver, expected.join());
      String history = "gold." + table + "_history";
      Checksum ofHistory = OpenVersions.checksum(PyIceberg.shared(), lake, history, columns);
      requireEqual(history, ofHistory, expected.join());
    }
  }

  private static void requireEqual(String table, Checksum actual, Checksum expected) {
    if (!actual.equals(expected)) {
      throw new BenchmarkFailure(
          "%s differs from the source: it has %s, and the source has %s."
              .formatted(table, actual, expected));
    }
  }
}
