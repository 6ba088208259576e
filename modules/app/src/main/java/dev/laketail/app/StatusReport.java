package dev.laketail.app;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laketail.app.text.Text;
import dev.laketail.app.text.TextTable;
import dev.laketail.app.text.TextTable.Heading;
import dev.laketail.core.source.Source.Retention;
import dev.laketail.pipeline.LakeStatus;
import dev.laketail.pipeline.TableStatus;
import dev.laketail.pipeline.TableStatus.Phase;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A lake's status for people and for programs.
 *
 * @param retention null if the source was not asked or did not say
 * @param sourceProblem why it did not say
 */
record StatusReport(
    LakeStatus lake, @Nullable Retention retention, @Nullable String sourceProblem, Instant now) {

  private static final List<Heading> HEADINGS =
      List.of(
          new Heading("table", false),
          new Heading("in the lake", false),
          new Heading("phase", false),
          new Heading("rows", true),
          new Heading("changes", true),
          new Heading("raw values", true),
          new Heading("lag", true),
          new Heading("reviews", true),
          new Heading("verified", false));

  List<String> problems() {
    List<String> problems = new ArrayList<>();
    if (lake.lastError() != null) {
      problems.add("The last run failed. " + lake.lastError());
    }
    if (sourceProblem != null) {
      problems.add(sourceProblem);
    }
    problems.addAll(tableProblems(lake));
    lake.tables().forEach(table -> problems.addAll(new TableNotes(table).problems()));
    return problems;
  }

  static List<String> tableProblems(LakeStatus lake) {
    return lake.tables().stream().flatMap(table -> Stream.ofNullable(problemOf(table))).toList();
  }

  /** Whether the source has a table that cannot be kept right until a person acts. */
  static boolean isHeldUp(TableStatus table) {
    return table.problem() != null && table.phase() != Phase.DROPPED;
  }

  static @Nullable String problemOf(TableStatus table) {
    return table.phase() == Phase.BLOCKED
        ? table.table() + " is blocked. " + table.problem()
        : table.problem();
  }

  void writeText(Writer out) throws IOException {
    out.write("Source   " + Text.oneLine(lake.source()) + "\n");
    out.write("Run      " + (lake.running() ? "active" : "not active") + "\n");
    out.write("Log lag  " + logLag() + "\n\n");
    TextTable text = new TextTable(out, HEADINGS);
    for (TableStatus table : lake.tables()) {
      Duration lag = lag(table);
      boolean copying = table.phase() == Phase.COPYING;
      text.add(
          List.of(
              table.table().toString(),
              Objects.requireNonNullElse(table.lakeName(), "-"),
              BaseCommand.word(table.phase()).replace('_', ' '),
              copying
                  ? Progress.copied(table.copiedRows(), table.estimatedRows())
                  : Text.number(table.rows()),
              Text.number(table.changes()),
              Text.number(table.rawValues()),
              lag == null ? "-" : Text.duration(lag),
              Text.number(table.waiting().size()),
              new TableNotes(table).verified(now)));
    }
    text.flush();
    for (TableStatus table : lake.tables()) {
      for (String note : new TableNotes(table).notes(now)) {
        out.write("\n" + Text.printable(note) + "\n");
      }
    }
    for (String problem : problems()) {
      out.write("\n" + Text.printable(problem) + "\n");
    }
  }

  ObjectNode toJson() {
    ObjectNode result =
        BaseCommand.jsonObject()
            .put("lake_id", lake.lakeId())
            .put("source", lake.source())
            .put("running", lake.running())
            .put("caught_up_at", Objects.toString(lake.caughtUpAt(), null))
            .put("lag_bytes", retention == null ? null : retention.lagBytes())
            .put("held_bytes", retention == null ? null : retention.heldBytes())
            .put("last_error", lake.lastError());
    problems().forEach(result.putArray("problems")::add);
    ArrayNode tables = result.putArray("tables");
    for (TableStatus table : lake.tables()) {
      Duration lag = lag(table);
      ObjectNode entry =
          tables
              .addObject()
              .put("table", table.table().toString())
              .put("lake_name", table.lakeName())
              .put("phase", BaseCommand.word(table.phase()))
              .put("rows", table.rows())
              .put("copied_rows", table.copiedRows())
              .put("estimated_rows", table.estimatedRows())
              .put("changes", table.changes())
              .put("raw_values", table.rawValues())
              .put("captured_at", Objects.toString(table.capturedAt(), null))
              .put("derived_at", Objects.toString(table.derivedAt(), null))
              .put("lag_seconds", lag == null ? null : lag.toSeconds())
              .put("problem", table.problem());
      new TableNotes(table).addTo(entry);
    }
    return result;
  }

  private String logLag() {
    if (retention == null) {
      return sourceProblem == null ? "unknown; add the database's URL to ask it" : "unknown";
    }
    String lag = Text.bytes(retention.lagBytes());
    return retention.heldBytes() == 0
        ? lag
        : "%s; the source holds %s for this lake".formatted(lag, Text.bytes(retention.heldBytes()));
  }

  /** Returns how long ago silver was last known to have all of the log, if it ever was. */
  private @Nullable Duration lag(TableStatus table) {
    boolean flows = table.phase() == Phase.STREAMING || table.phase() == Phase.REPAIRING;
    if (!flows && table.phase() != Phase.PAUSED) {
      return null;
    }
    boolean followsBronze = flows && Progress.isDerived(table);
    if (followsBronze && retention != null && retention.lagBytes() == 0) {
      return Duration.ZERO;
    }
    Instant asOf = followsBronze ? lake.caughtUpAt() : table.derivedAt();
    if (asOf == null) {
      return null;
    }
    // The source's clock may be ahead of ours.
    return asOf.isAfter(now) ? Duration.ZERO : Duration.between(asOf, now);
  }
}
