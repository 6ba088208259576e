package dev.laketail.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Lays results out as a Markdown table, with each contender's median run for each phase. */
final class Report {
  private static final List<String> HEADINGS =
      List.of(
          "phase",
          "contender",
          "rows",
          "seconds",
          "rows/s",
          "laketail is",
          "of snapshot",
          "peak MB",
          "CPU s",
          "server CPU s",
          "server temp MB",
          "cache MB",
          "lake MB");
  private static final int TEXT_COLUMNS = 2;

  private final List<Result> results;

  Report(List<Result> results) {
    this.results = results;
  }

  String table() {
    List<List<String>> rows = new ArrayList<>(List.of(HEADINGS));
    for (Phase phase : Phase.values()) {
      for (Entrant entrant : Entrant.values()) {
        median(phase, entrant).map(this::cells).ifPresent(rows::add);
      }
    }
    int[] widths =
        IntStream.range(0, HEADINGS.size())
            .map(column -> rows.stream().mapToInt(row -> row.get(column).length()).max().orElse(0))
            .toArray();
    rows.add(1, IntStream.of(widths).mapToObj("-"::repeat).toList());
    return rows.stream().map(row -> line(row, widths)).collect(Collectors.joining());
  }

  /** Of an even number of runs, takes the slower middle one. */
  private Optional<Result> median(Phase phase, Entrant entrant) {
    List<Result> runs =
        results.stream()
            .filter(result -> result.work().phase() == phase && result.entrant() == entrant)
            .sorted(Comparator.comparing(result -> result.usage().elapsed()))
            .toList();
    return runs.stream().skip(runs.size() / 2).findFirst();
  }

  private List<String> cells(Result result) {
    Usage usage = result.usage();
    return List.of(
        result.work().phase().toString(),
        result.entrant().toString(),
        format("%,d", result.work().rows()),
        seconds(usage.elapsed()),
        format("%,.0f", result.rowsPerSecond()),
        ratio(result),
        shareOfSnapshot(result),
        megabytes(usage.peakResidentBytes()),
        seconds(usage.cpu()),
        seconds(usage.serverCpu()),
        usage.serverTemporaryBytes() == 0 ? "" : megabytes(usage.serverTemporaryBytes()),
        result.cacheBytes() == 0 ? "" : megabytes(result.cacheBytes()),
        result.lakeBytes() == 0 ? "" : megabytes(result.lakeBytes()));
  }

  private String ratio(Result peer) {
    return median(peer.work().phase(), Entrant.LAKETAIL)
        .filter(laketail -> peer.entrant() != Entrant.LAKETAIL)
        .map(laketail -> format("%.2fx", laketail.rowsPerSecond() / peer.rowsPerSecond()))
        .orElse("");
  }

  private String shareOfSnapshot(Result result) {
    double nanos = result.usage().elapsed().toNanos();
    return median(Phase.SNAPSHOT, result.entrant())
        .filter(snapshot -> result.work().phase().isMeasuredAgainstSnapshot())
        .map(snapshot -> format("%.2fx", nanos / snapshot.usage().elapsed().toNanos()))
        .orElse("");
  }

  private static String line(List<String> cells, int[] widths) {
    return IntStream.range(0, widths.length)
        .mapToObj(i -> format((i < TEXT_COLUMNS ? "%-" : "%") + widths[i] + "s", cells.get(i)))
        .collect(Collectors.joining(" | ", "| ", " |\n"));
  }

  static String seconds(Duration duration) {
    return format("%.1f", duration.toMillis() / 1e3);
  }

  private static String megabytes(long bytes) {
    return format("%,.0f", bytes / 1e6);
  }

  private static String format(String pattern, Object value) {
    return String.format(Locale.ROOT, pattern, value);
  }
}
