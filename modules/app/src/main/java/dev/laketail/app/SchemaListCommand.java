package dev.laketail.app;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laketail.app.text.Text;
import dev.laketail.app.text.TextTable;
import dev.laketail.app.text.TextTable.Heading;
import dev.laketail.core.Values;
import dev.laketail.pipeline.Reviews;
import dev.laketail.pipeline.SchemaChange;
import dev.laketail.pipeline.schema.Verdict;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "list",
    description = "Shows every version of each table's schema, and what waits for a verdict.",
    footer = {"  laketail schema list", "  laketail schema list orders --json"})
final class SchemaListCommand extends BaseCommand {
  private static final List<Heading> HEADINGS =
      List.of(
          new Heading("table", false),
          new Heading("version", true),
          new Heading("at", false),
          new Heading("position", false),
          new Heading("verdict", false),
          new Heading("change", false));

  @Parameters(
      arity = "0..*",
      paramLabel = "TABLE",
      description = TABLE_NAMES + " Without any, every table.")
  private List<String> arguments = List.of();

  @Mixin private UrlOption url = new UrlOption();

  @Override
  int execute() throws IOException {
    List<String> tables = url.namesAmong(arguments);
    List<SchemaChange> changes = Reviews.list(existingLake(settings()), tables);
    if (json) {
      ObjectNode result = jsonObject();
      SchemaChanges.addTo(result.putArray("changes"), changes);
      print(result);
    } else {
      printTable(changes);
      printWaiting(changes.stream().filter(each -> each.verdict() == Verdict.WAITING).toList());
    }
    return ExitStatus.SUCCESS;
  }

  private void printTable(List<SchemaChange> changes) throws IOException {
    TextTable text = new TextTable(invocation().out(), HEADINGS);
    for (SchemaChange change : changes) {
      text.add(
          List.of(
              change.table().toString(),
              Integer.toString(change.version()),
              Text.time(Values.instant(change.micros())),
              change.position(),
              word(change.verdict()),
              SchemaChanges.describe(change)));
    }
    text.flush();
  }

  private void printWaiting(List<SchemaChange> waiting) throws IOException {
    if (waiting.isEmpty()) {
      print("\nNothing waits for a verdict.");
      return;
    }
    print("\nTo approve the " + Text.count(waiting.size(), "waiting change") + ":");
    for (String table : waiting.stream().map(SchemaChange::lakeName).distinct().toList()) {
      printLine("  " + suggest("schema", "approve", table));
    }
  }
}
