package dev.laketail.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laketail.app.sql.LakeQueries;
import dev.laketail.app.sql.ResultFormat;
import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import dev.laketail.lake.Lake;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "sql",
    description = "Queries the lake with embedded DuckDB.",
    footer = {
      "  laketail sql \"show all tables\"",
      "  laketail sql \"select * from gold.orders_history where _is_current\"",
      "  laketail sql \"select * from silver.orders\" --format csv > orders.csv",
      "  laketail sql - < report.sql"
    })
final class SqlCommand extends BaseCommand {
  @Parameters(paramLabel = "QUERY", description = "One query, or - to read it from standard input.")
  private String query = "";

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      order = 1,
      description = "table (default), csv or json.")
  private @Nullable ResultFormat format;

  @Override
  int execute() throws Exception {
    if (json && format != null && format != ResultFormat.JSON) {
      throw new LaketailException(
          Kind.SETUP, "--json and --format " + format + " disagree. Leave one of them out.");
    }
    ResultFormat chosen =
        json ? ResultFormat.JSON : Objects.requireNonNullElse(format, ResultFormat.TABLE);
    try (Lake lake = Lake.open(existingLake(settings()));
        LakeQueries queries = new LakeQueries(lake.catalog(), lake.settings())) {
      String text = query.equals("-") ? new String(invocation().in().readAllBytes(), UTF_8) : query;
      queries.print(text, chosen, invocation().out());
    }
    return ExitStatus.SUCCESS;
  }
}
