package dev.laketail.app;

import dev.laketail.app.settings.Settings;
import dev.laketail.core.LaketailException;
import dev.laketail.core.source.Source;
import dev.laketail.pipeline.LakeStatus;
import dev.laketail.pipeline.StatusReader;
import java.io.IOException;
import java.time.Instant;
import picocli.CommandLine.Command;

@Command(
    name = "status",
    description =
        "Shows each table's phase, rows, lag, reviews and last verification, and any problem.",
    footer = {
      "  laketail status",
      "  laketail status postgres://app@localhost/shop",
      "  laketail status --lake /data/shop --json"
    })
final class StatusCommand extends SourceCommand {
  @Override
  int execute() throws IOException {
    Settings settings = settings();
    LakeStatus status = StatusReader.read(existingLake(settings));
    StatusReport report =
        url == null && !settings.namesSource()
            ? new StatusReport(status, null, null, Instant.now())
            : askSource(settings, status);
    if (json) {
      print(report.toJson());
    } else {
      report.writeText(invocation().out());
    }
    return report.problems().isEmpty() ? ExitStatus.SUCCESS : ExitStatus.PROBLEM_FOUND;
  }

  private StatusReport askSource(Settings settings, LakeStatus status) {
    try (Source source = openSource(settings)) {
      Source.Retention retention = source.retention(status.lakeId(), status.position());
      String problem = retention == null ? withoutLog(source, status) : null;
      return new StatusReport(status, retention, problem, Instant.now());
    } catch (LaketailException e) {
      return new StatusReport(status, null, e.getMessage(), Instant.now());
    }
  }

  private static String withoutLog(Source source, LakeStatus status) {
    return status.position() == null
        ? "This lake has not begun to follow the log. Start a run."
        : source.describe()
            + " keeps no log for this lake. Check the URL; if the log since the lake's position is"
            + " gone, the next run reads the tables again and repairs them.";
  }
}
