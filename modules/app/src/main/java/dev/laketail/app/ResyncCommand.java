package dev.laketail.app;

import dev.laketail.app.text.Text;
import dev.laketail.pipeline.Answer.OfTable;
import dev.laketail.pipeline.Request.Kind;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "resync",
    description = "Reads tables again from the source, and records only the differences.",
    footer = {
      "  laketail resync orders customers",
      "  laketail resync orders --accept postgres://app@localhost/shop"
    })
final class ResyncCommand extends RequestCommand {
  @Parameters(arity = "1..*", paramLabel = "TABLE", description = TABLE_NAMES)
  private List<String> arguments = List.of();

  @Option(
      names = "--accept",
      order = 1,
      description = "Also if the source is another database now, or many rows would be deleted.")
  private boolean accept;

  @Override
  Work work() {
    return new Work(
        "Reading the source again",
        accept ? Kind.RESYNC_AND_ACCEPT : Kind.RESYNC,
        url.namesAmong(arguments, 1, "Name the tables to read again, as in \"resync orders\"."),
        List.of());
  }

  @Override
  int report(List<OfTable> tables) throws IOException {
    return printEach(tables, ResyncCommand::describe, Repairs::addTo);
  }

  private static List<String> describe(OfTable table) {
    String rows = " Silver holds " + Text.count(table.rows(), "row") + ".";
    if (table.repair() != null) {
      return List.of(Repairs.sentence(table, table.repair()) + rows);
    }
    // The run's own upkeep may get to the gap before the request does.
    return table.problem() == null
        ? List.of("Read " + table.table() + " again." + rows)
        : List.of();
  }
}
