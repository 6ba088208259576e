package dev.laketail.app;

import dev.laketail.pipeline.Answer.OfTable;
import dev.laketail.pipeline.Request.Kind;
import dev.laketail.pipeline.SchemaChange;
import dev.laketail.pipeline.TableStatus.Phase;
import dev.laketail.pipeline.schema.Verdict;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Gives a verdict on schema changes of one table. */
abstract class VerdictCommand extends RequestCommand {
  private static final String COLUMN_NAMES = "Columns, by any name that they have had.";

  @Parameters(index = "0", paramLabel = "TABLE", description = TABLE_NAMES)
  private String table = "";

  @Command(
      name = "approve",
      description = "Lets schema changes reach silver and history.",
      footer = {"  laketail schema approve orders", "  laketail schema approve orders tier region"})
  static final class Approve extends VerdictCommand {
    @Parameters(
        index = "1..*",
        arity = "0..*",
        paramLabel = "COLUMN",
        description = COLUMN_NAMES + " Without any, all that waits.")
    private List<String> columns = List.of();

    @Override
    Work work() {
      return verdict(Kind.APPROVE, columns, 1, "Name the table, as in \"schema approve orders\".");
    }
  }

  @Command(
      name = "reject",
      description = "Keeps new columns out of silver and history. Bronze still takes them.",
      footer = "  laketail schema reject orders notes")
  static final class Reject extends VerdictCommand {
    @Parameters(index = "1..*", arity = "1..*", paramLabel = "COLUMN", description = COLUMN_NAMES)
    private List<String> columns = List.of();

    @Override
    Work work() {
      return verdict(
          Kind.REJECT,
          columns,
          2,
          "Name the table and its columns, as in \"schema reject orders notes\".");
    }
  }

  final Work verdict(Kind kind, List<String> rest, int atLeast, String missing) {
    List<String> names =
        url.namesAmong(Stream.concat(Stream.of(table), rest.stream()).toList(), atLeast, missing);
    return new Work(
        "Applying the verdict", kind, names.subList(0, 1), names.subList(1, names.size()));
  }

  @Override
  final int report(List<OfTable> tables) throws IOException {
    return printEach(
        tables,
        VerdictCommand::describe,
        (answer, entry) -> {
          SchemaChanges.addTo(entry.putArray("decided"), answer.decided());
          Repairs.addTo(answer, entry);
        });
  }

  private static List<String> describe(OfTable table) {
    List<String> lines = new ArrayList<>();
    if (table.decided().isEmpty()) {
      lines.add("No schema change of " + table.table() + " waits for a verdict.");
    }
    for (SchemaChange change : table.decided()) {
      lines.add(
          "%s in %s: %s."
              .formatted(
                  change.verdict() == Verdict.APPROVED ? "Approved" : "Rejected",
                  table.table(),
                  SchemaChanges.describe(change)));
    }
    if (table.repair() != null) {
      lines.add(Repairs.sentence(table, table.repair()));
    }
    if (table.phase() == Phase.REPAIRING && table.problem() == null) {
      lines.add(
          "Some values of %s can only come from the source. That repair follows with the next run that reaches it."
              .formatted(table.table()));
    }
    return lines;
  }
}
