package dev.laketail.app;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laketail.app.settings.Settings;
import dev.laketail.app.text.Text;
import dev.laketail.core.LaketailException;
import dev.laketail.core.Problem;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceTable;
import dev.laketail.pipeline.PipelineSettings;
import dev.laketail.pipeline.Preflight;
import java.io.IOException;
import java.io.Writer;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "check",
    description = "Tests the source, each table and the lake, and changes nothing.",
    footer = {
      "  laketail check postgres://app@localhost/shop",
      "  laketail check --sql > for-the-dba.sql"
    })
final class CheckCommand extends SourceCommand {
  @Option(names = "--sql", order = 1, description = "Print one script with all the fixes.")
  private boolean sql;

  @Mixin private TablesOption tables = new TablesOption();

  @Override
  int execute() throws IOException {
    Settings settings = settings();
    PipelineSettings pipeline = settings.pipeline(tables.names());
    try (Source source = openSource(settings)) {
      Preflight.Report report = inspect(pipeline, source);
      boolean ready = report.problems().stream().noneMatch(Problem::blocks);
      if (json) {
        print(toJson(source.describe(), ready, report));
      } else if (sql) {
        printScript(source.describe(), report.problems());
      } else {
        printFindings(source.describe(), ready, report);
      }
      return ready ? ExitStatus.SUCCESS : ExitStatus.PROBLEM_FOUND;
    }
  }

  /** A source that turns us away is a finding like any other. */
  private static Preflight.Report inspect(PipelineSettings pipeline, Source source) {
    try {
      return Preflight.check(pipeline, source);
    } catch (LaketailException e) {
      return new Preflight.Report(List.of(), List.of(Problem.error(null, e.getMessage(), "")));
    }
  }

  private void printFindings(String source, boolean ready, Preflight.Report report)
      throws IOException {
    for (SourceTable table : report.tables()) {
      if (report.problems().stream().noneMatch(problem -> table.name().equals(problem.table()))) {
        print("ok       " + Text.oneLine(table.name().toString()));
      }
    }
    for (Problem problem : report.problems()) {
      String finding = problem.describe().strip().replace("\n", "\n         ");
      print((problem.blocks() ? "error    " : "warning  ") + finding);
    }
    long errors = report.problems().stream().filter(Problem::blocks).count();
    boolean hasFixes = report.problems().stream().anyMatch(problem -> problem.sql() != null);
    print(
        "\n%s is %s: %s, %s, %s.%s"
            .formatted(
                source,
                ready ? "ready" : "not ready",
                Text.count(report.tables().size(), "table"),
                Text.count(errors, "error"),
                Text.count(report.problems().size() - errors, "warning"),
                hasFixes ? " Add --sql to get the fixes as one script." : ""));
  }

  private void printScript(String source, List<Problem> problems) throws IOException {
    // Statements are written as they are: escaping a character would change a name.
    Writer out = invocation().out();
    out.write(comment((problems.isEmpty() ? "Nothing to fix in " : "Fixes for ") + source));
    Set<String> written = new HashSet<>();
    for (Problem problem : problems) {
      out.write("\n" + comment(problem.message() + " " + problem.remedy()));
      String statements = problem.sql();
      if (statements != null && written.add(statements)) {
        out.write(statements.strip() + (statements.strip().endsWith(";") ? "\n" : ";\n"));
      }
    }
  }

  private static String comment(String text) {
    return "-- " + Text.oneLine(text.strip()) + "\n";
  }

  private static ObjectNode toJson(String source, boolean ready, Preflight.Report report) {
    ObjectNode result = jsonObject().put("source", source).put("ready", ready);
    ArrayNode names = result.putArray("tables");
    report.tables().forEach(table -> names.add(table.name().toString()));
    ArrayNode problems = result.putArray("problems");
    for (Problem problem : report.problems()) {
      problems
          .addObject()
          .put("severity", problem.severity().name().toLowerCase(Locale.ROOT))
          .put("table", Objects.toString(problem.table(), null))
          .put("message", problem.message())
          .put("remedy", problem.remedy())
          .put("sql", problem.sql());
    }
    return result;
  }
}
