package dev.laketail.testkit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a lake with PyIceberg, in one Python process that stays for the life of the JVM. */
public final class PyIceberg extends LakeReader {
  private static @Nullable PyIceberg shared;

  private final Worker worker;

  private PyIceberg(Worker worker) {
    this.worker = worker;
  }

  public static synchronized PyIceberg shared() {
    if (shared == null) {
      Path environment =
          Programs.conda("pyiceberg", "python=3.13", "pyiceberg=0.11", "sqlalchemy", "pyarrow");
      List<String> command =
          List.of(
              environment.resolve("bin/python").toString(),
              "-I",
              Checkout.readerFile("pyiceberg_reader.py").toString(),
              ADDED_COLUMNS);
      shared = new PyIceberg(Unchecked.get(() -> new Worker("PyIceberg", command)));
    }
    return shared;
  }

  /** Like {@link #rows}, with a row filter that PyIceberg also uses to skip files. */
  public List<List<@Nullable String>> rowsWhere(
      Path lake, String table, String condition, String... columns) {
    return scanWhere(lake, table, condition, columns).toList();
  }

  @Override
  RowScan scan(Path lake, String table, String... columns) {
    return scanWhere(lake, table, "true", columns);
  }

  private RowScan scanWhere(Path lake, String table, String condition, String... columns) {
    List<String> request =
        new ArrayList<>(List.of(lake.toAbsolutePath().toString(), table, condition));
    request.addAll(List.of(columns));
    return sink ->
        worker.ask(
            request,
            (columnCount, in) -> {
              List<List<@Nullable Object>> batch = new ArrayList<>();
              for (int i = 0; i < columnCount; i++) {
                batch.add(ArrowColumn.read(in));
              }
              for (int i = 0; i < batch.get(0).size(); i++) {
                List<@Nullable String> row = new ArrayList<>(columnCount);
                for (List<@Nullable Object> column : batch) {
                  row.add(Canonical.text(column.get(i)));
                }
                sink.accept(row);
              }
            });
  }
}
