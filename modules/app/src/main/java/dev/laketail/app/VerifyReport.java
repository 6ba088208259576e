package dev.laketail.app;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laketail.app.text.Text;
import dev.laketail.app.text.TextTable;
import dev.laketail.app.text.TextTable.Heading;
import dev.laketail.pipeline.Answer.OfTable;
import dev.laketail.pipeline.repair.Verification;
import dev.laketail.pipeline.repair.Verification.Difference;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code verify} found, for people and for programs. */
record VerifyReport(List<OfTable> tables) {
  private static final List<Heading> HEADINGS =
      List.of(
          new Heading("table", false),
          new Heading("source rows", true),
          new Heading("silver rows", true),
          new Heading("result", false));

  static boolean isEqual(OfTable table) {
    return table.verification() != null && table.verification().differingRows() == 0;
  }

  /** A silver that another program had changed is put right without a repair from the source. */
  static boolean isRepaired(OfTable table) {
    return table.verification() != null
        && (table.repair() != null || table.verification().note() != null);
  }

  static void addTo(OfTable table, ObjectNode entry) {
    Verification found = table.verification();
    entry
        .put(
            "result",
            found == null
                ? "not_verified"
                : isEqual(table) ? "equal" : isRepaired(table) ? "repaired" : "differs")
        .put("source_rows", found == null ? null : found.sourceRows())
        .put("silver_rows", found == null ? null : found.silverRows())
        .put("differing_rows", found == null ? null : found.differingRows())
        .put("at_least", found != null && found.atLeast())
        .put("note", found == null ? null : found.note());
    ArrayNode differences = entry.putArray("differences");
    for (Difference difference : found == null ? List.<Difference>of() : found.examples()) {
      ObjectNode row = differences.addObject().put("kind", BaseCommand.word(difference.kind()));
      difference.key().forEach(row.putObject("key")::put);
      difference.columns().forEach(row.putArray("columns")::add);
    }
    Repairs.addTo(table, entry);
  }

  /** Returns the lake's names of the tables that {@code --repair} would put right. */
  List<String> repairable() {
    return tables.stream()
        .filter(table -> table.verification() != null && table.problem() == null)
        .filter(table -> !isEqual(table) && !isRepaired(table))
        .map(OfTable::lakeName)
        .toList();
  }

  void writeText(Writer out) throws IOException {
    TextTable summary = new TextTable(out, HEADINGS);
    for (OfTable table : tables) {
      Verification found = table.verification();
      summary.add(
          found == null
              ? List.of(table.table().toString(), "-", "-", "not verified")
              : List.of(
                  table.table().toString(),
                  Text.number(found.sourceRows()),
                  Text.number(found.silverRows()),
                  result(table, found)));
    }
    summary.flush();
    for (OfTable table : tables) {
      Verification found = table.verification();
      if (found != null && !found.examples().isEmpty()) {
        out.write("\n" + Text.oneLine(table.table() + heading(found)) + "\n");
        writeDifferences(found.examples(), out);
      }
      if (found != null && found.note() != null) {
        out.write("\n" + Text.oneLine(table.table() + ": " + found.note()) + "\n");
      }
      if (table.problem() != null) {
        out.write("\n" + Text.printable(table.problem()) + "\n");
      }
    }
  }

  private static String result(OfTable table, Verification found) {
    if (found.differingRows() == 0) {
      return "equal";
    }
    String rows = (found.atLeast() ? "at least " : "") + Text.count(found.differingRows(), "row");
    if (!isRepaired(table)) {
      return rows + (found.differingRows() == 1 ? " differs" : " differ");
    }
    return rows
        + " differed; repaired"
        + (table.repair() == null ? "" : ": " + Repairs.describe(table.repair()));
  }

  private static String heading(Verification found) {
    int shown = found.examples().size();
    return shown < found.differingRows() ? ", " + shown + " of the rows that differ:" : ":";
  }

  private static void writeDifferences(List<Difference> differences, Writer out)
      throws IOException {
    List<Heading> headings = new ArrayList<>();
    differences.get(0).key().keySet().forEach(name -> headings.add(new Heading(name, false)));
    headings.add(new Heading("difference", false));
    TextTable text = new TextTable(out, headings);
    for (Difference difference : differences) {
      List<@Nullable String> cells = new ArrayList<>(difference.key().values());
      cells.add(
          switch (difference.kind()) {
            case MISSING_IN_SILVER -> "missing in silver";
            case ONLY_IN_SILVER -> "only in silver";
            case DIFFERS -> "differs in " + String.join(", ", difference.columns());
          });
      text.add(cells);
    }
    text.flush();
  }
}
