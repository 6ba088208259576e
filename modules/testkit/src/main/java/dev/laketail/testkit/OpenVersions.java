package dev.laketail.testkit;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The rows of a history table that are current, and so should equal the source's. */
public final class OpenVersions {
  private OpenVersions() {}

  /** Sums up these columns of the rows where {@code _is_current} is true. */
  public static Checksum checksum(
      LakeReader reader, Path lake, String historyTable, List<String> columns) {
    String[] flagged =
        Stream.concat(columns.stream(), Stream.of("_is_current")).toArray(String[]::new);
    String current = Canonical.text(true);
    RowScan versions = reader.scan(lake, historyTable, flagged);
    return Checksum.of(
        sink ->
            versions.forEachRow(
                row -> {
                  if (Objects.equals(row.get(columns.size()), current)) {
                    sink.accept(row.subList(0, columns.size()));
                  }
                }));
  }
}
