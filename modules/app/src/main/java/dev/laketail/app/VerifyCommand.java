package dev.laketail.app;

import dev.laketail.pipeline.Answer.OfTable;
import dev.laketail.pipeline.Request.Kind;
import dev.laketail.pipeline.StatusReader;
import dev.laketail.pipeline.TableStatus;
import dev.laketail.pipeline.TableStatus.Phase;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    description = "Compares silver with the source, by row count and by value.",
    footer = {
      "  laketail verify",
      "  laketail verify orders customers --repair",
      "  laketail verify postgres://app@localhost/shop --json"
    })
final class VerifyCommand extends RequestCommand {
  @Parameters(
      arity = "0..*",
      paramLabel = "TABLE",
      description = TABLE_NAMES + " Without any, every table.")
  private List<String> arguments = List.of();

  @Option(names = "--repair", order = 1, description = "Repair the rows that differ.")
  private boolean repair;

  private List<String> names = List.of();

  @Override
  Work work() {
    names = url.namesAmong(arguments);
    return new Work("Verifying", repair ? Kind.VERIFY_AND_REPAIR : Kind.VERIFY, names, List.of());
  }

  @Override
  int report(List<OfTable> answers) throws IOException {
    List<OfTable> tables = names.isEmpty() ? withBlocked(answers) : answers;
    VerifyReport report = new VerifyReport(tables);
    if (json) {
      print(toJson(tables, VerifyReport::addTo));
    } else {
      report.writeText(invocation().out());
      if (!repair && !report.repairable().isEmpty()) {
        List<String> words = new ArrayList<>(List.of("verify", "--repair"));
        words.addAll(1, report.repairable());
        print("\nTo repair:\n  " + suggest(words.toArray(String[]::new)));
      }
    }
    return tables.stream().mapToInt(this::exitStatus).max().orElse(ExitStatus.SUCCESS);
  }

  private int exitStatus(OfTable table) {
    if (table.problem() == null) {
      boolean right = VerifyReport.isEqual(table) || (repair && VerifyReport.isRepaired(table));
      return right ? ExitStatus.SUCCESS : ExitStatus.PROBLEM_FOUND;
    }
    return repair && table.phase() != Phase.DROPPED ? ExitStatus.FAILURE : ExitStatus.PROBLEM_FOUND;
  }

  /** "Every table" includes those that could never enter the lake. */
  private List<OfTable> withBlocked(List<OfTable> answers) {
    List<OfTable> tables = new ArrayList<>(answers);
    for (TableStatus each : StatusReader.read(settings().lake()).tables()) {
      if (each.phase() == Phase.BLOCKED
          && answers.stream().noneMatch(answer -> answer.table().equals(each.table()))) {
        String problem = StatusReport.problemOf(each);
        tables.add(
            new OfTable(each.table(), null, each.phase(), 0, null, null, List.of(), problem));
      }
    }
    return tables;
  }
}
