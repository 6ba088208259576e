package dev.laketail.app;

import dev.laketail.app.text.Text;
import dev.laketail.pipeline.Answer.OfTable;
import dev.laketail.pipeline.Request.Kind;
import dev.laketail.pipeline.TableStatus.Phase;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "rebuild",
    description = {
      "Derives silver and history again from bronze, without the source.",
      "The settings' deletes, history, partition_by and key take effect."
    },
    footer = {"  laketail rebuild orders", "  laketail rebuild orders customers -c shop.yaml"})
final class RebuildCommand extends RequestCommand {
  @Parameters(arity = "1..*", paramLabel = "TABLE", description = TABLE_NAMES)
  private List<String> arguments = List.of();

  @Override
  Work work() {
    return new Work(
        "Rebuilding",
        Kind.REBUILD,
        url.namesAmong(arguments, 1, "Name the tables to rebuild, as in \"rebuild orders\"."),
        List.of());
  }

  @Override
  int report(List<OfTable> tables) throws IOException {
    printEach(tables, RebuildCommand::describe, (table, entry) -> {});
    return tables.stream().allMatch(RebuildCommand::isDone)
        ? ExitStatus.SUCCESS
        : ExitStatus.FAILURE;
  }

  private static List<String> describe(OfTable table) {
    return isDone(table)
        ? List.of(
            "Rebuilt %s from bronze. Silver holds %s."
                .formatted(table.table(), Text.count(table.rows(), "row")))
        : List.of();
  }

  /** Bronze is all that a rebuild needs, so it is no matter if the source has dropped the table. */
  private static boolean isDone(OfTable table) {
    return table.problem() == null || table.phase() == Phase.DROPPED;
  }
}
