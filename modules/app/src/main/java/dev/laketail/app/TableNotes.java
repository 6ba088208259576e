package dev.laketail.app;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laketail.app.text.Text;
import dev.laketail.pipeline.SchemaChange;
import dev.laketail.pipeline.TableStatus;
import dev.laketail.pipeline.TableStatus.GapStatus;
import dev.laketail.pipeline.TableStatus.Phase;
import dev.laketail.pipeline.TableStatus.Verified;
import dev.laketail.pipeline.schema.Edit;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** What {@code status} says of a table's reviews, its last gap and its last verification. */
record TableNotes(TableStatus table) {

  /** Returns the known ways in which silver is wrong although changes flow. */
  List<String> problems() {
    List<String> problems = new ArrayList<>();
    if (table.phase() == Phase.LEFT_OUT) {
      return problems;
    }
    for (SchemaChange change : table.waiting()) {
      if (leavesNulls(change)) {
        problems.add(
            ("The column %s of %s was dropped at the source, and reads NULL in rows that have"
                    + " changed since. To take it out of silver, run `laketail schema approve %s %s`.")
                .formatted(
                    change.column(),
                    table.table(),
                    table.lakeName(),
                    Text.shellWord(change.column())));
      }
    }
    Verified verified = table.verified();
    if (verified != null && verified.differingRows() > 0 && !verified.repaired()) {
      problems.add(
          "%s differed from the source in %s at its last verification. Run `laketail verify %s --repair`."
              .formatted(
                  table.table(), Text.count(verified.differingRows(), "row"), table.lakeName()));
    }
    return problems;
  }

  /** Returns what is good to know and no problem, a paragraph each. */
  List<String> notes(Instant now) {
    List<String> notes = new ArrayList<>();
    if (!table.waiting().isEmpty()) {
      StringBuilder note =
          new StringBuilder(
              "In %s, waiting for `laketail schema approve %s`:"
                  .formatted(table.table(), table.lakeName()));
      for (SchemaChange change : table.waiting()) {
        note.append("\n  ").append(Text.oneLine(SchemaChanges.describe(change)));
      }
      notes.add(note.toString());
    }
    GapStatus gap = table.gap();
    if (gap != null && gap.repairedAt() != null) {
      notes.add(
          "%s was repaired %s, in %s. %s"
              .formatted(
                  table.table(),
                  ago(gap.repairedAt(), now),
                  Text.count(gap.repairedRows(), "row"),
                  gap.reason()));
    } else if (gap != null && table.problem() == null) {
      notes.add(
          "%s has a gap, found %s, which a run repairs by itself. %s"
              .formatted(table.table(), ago(gap.foundAt(), now), gap.reason()));
    }
    return notes;
  }

  String verified(Instant now) {
    Verified verified = table.verified();
    if (verified == null) {
      return "never";
    }
    String result =
        verified.differingRows() == 0
            ? "equal"
            : Text.count(verified.differingRows(), "row")
                + (verified.repaired() ? " repaired" : " wrong");
    return ago(verified.at(), now) + ", " + result;
  }

  void addTo(ObjectNode entry) {
    SchemaChanges.addTo(entry.putArray("waiting"), table.waiting());
    entry.putNull("gap").putNull("verified");
    GapStatus gap = table.gap();
    if (gap != null) {
      entry
          .putObject("gap")
          .put("reason", gap.reason())
          .put("found_at", gap.foundAt().toString())
          .put("repaired_at", Objects.toString(gap.repairedAt(), null))
          .put("repaired_rows", gap.repairedAt() == null ? null : gap.repairedRows());
    }
    Verified verified = table.verified();
    if (verified != null) {
      entry
          .putObject("verified")
          .put("at", verified.at().toString())
          .put("differing_rows", verified.differingRows())
          .put("repaired", verified.repaired());
    }
  }

  /** A column that came and went without a verdict was never in silver. */
  private boolean leavesNulls(SchemaChange change) {
    return change.kind() == Edit.Kind.DROP
        && table.waiting().stream()
            .noneMatch(
                other ->
                    other.kind() == Edit.Kind.ADD
                        && other.version() < change.version()
                        && other.column().equals(change.column()));
  }

  private static String ago(Instant time, Instant now) {
    return Text.duration(time.isAfter(now) ? Duration.ZERO : Duration.between(time, now)) + " ago";
  }
}
