package dev.laketail.testkit;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs Spark on a lake, in one JVM with its own class path that stays for the life of this one. */
public final class Spark extends LakeReader {
  private static final String NO_COLUMNS = "";

  private static @Nullable Spark shared;

  private final Worker worker;

  private Spark(Worker worker) {
    this.worker = worker;
  }

  public static synchronized Spark shared() {
    if (shared == null) {
      shared = new Spark(Unchecked.get(() -> new Worker("Spark", command())));
    }
    return shared;
  }

  /**
   * Runs one statement and returns its rows in their {@link Canonical} text. The lake is the
   * default catalog, as in {@code CALL system.rewrite_data_files('silver.orders')}.
   */
  public List<List<@Nullable String>> sql(Path lake, String statement) {
    return run(lake, statement, NO_COLUMNS).toList();
  }

  @Override
  RowScan scan(Path lake, String table, String... columns) {
    String from = " FROM " + quote(".", table.split("\\."));
    return columns.length == 0
        ? run(lake, "SELECT *" + from, ADDED_COLUMNS)
        : run(lake, "SELECT " + quote(", ", columns) + from, NO_COLUMNS);
  }

  private RowScan run(Path lake, String statement, String hiddenColumns) {
    return sink ->
        worker.ask(
            List.of(lake.toAbsolutePath().toString(), statement, hiddenColumns),
            (columnCount, in) -> {
              List<@Nullable String> row = new ArrayList<>(columnCount);
              for (int i = 0; i < columnCount; i++) {
                row.add(Worker.readString(in));
              }
              sink.accept(row);
            });
  }

  private static String quote(String separator, String... names) {
    return Arrays.stream(names)
        .map(name -> "`" + name.replace("`", "``") + "`")
        .collect(joining(separator));
  }

  private static List<String> command() throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // Most queries are tiny, so start-up time matters more than peak speed.
    command.addAll(List.of("-Xmx3g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    command.add("-Djava.io.tmpdir=.");
    for (String opened :
        List.of(
            "java.lang", "java.lang.invoke", "java.net", "java.nio", "java.util", "sun.nio.ch")) {
      command.add("--add-opens=java.base/" + opened + "=ALL-UNNAMED");
    }
    command.addAll(List.of("-cp", jars().resolve("*") + File.pathSeparator + Checkout.classes()));
    command.add(Checkout.readerFile("SparkReader.java").toString());
    return command;
  }

  private static Path jars() throws IOException {
    Path pom = Checkout.readerFile("spark-pom.xml");
    return Programs.cached(
        "spark-" + Integer.toHexString(Files.readString(pom).hashCode()),
        folder ->
            Programs.run(
                new ProcessBuilder(
                    Checkout.root().resolve("mvnw").toString(),
                    "--batch-mode",
                    "--quiet",
                    "--file=" + pom,
                    "dependency:copy-dependencies",
                    "-DoutputDirectory=" + folder)));
  }
}
