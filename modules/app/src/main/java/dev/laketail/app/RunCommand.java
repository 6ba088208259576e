package dev.laketail.app;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laketail.app.settings.Settings;
import dev.laketail.app.settings.SourceSettings;
import dev.laketail.app.settings.SourceUrl;
import dev.laketail.app.text.Text;
import dev.laketail.core.LaketailException;
import dev.laketail.core.source.Source;
import dev.laketail.lake.Lake;
import dev.laketail.lake.LakeSettings;
import dev.laketail.pipeline.LakeStatus;
import dev.laketail.pipeline.Pipeline;
import dev.laketail.pipeline.PipelineSettings;
import dev.laketail.pipeline.StatusReader;
import dev.laketail.pipeline.TableStatus;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "run",
    description = "Copies the tables, then follows the log until it is stopped.",
    footer = {
      "  laketail run postgres://app@localhost/shop",
      "  laketail run mysql://app@localhost/shop --once --tables orders,customers",
      "  laketail run -c shop.yaml --lake /data/shop"
    })
final class RunCommand extends SourceCommand {
  @Option(
      names = "--once",
      order = 1,
      description = "Exit when the lake holds all that the source had committed at the start.")
  private boolean once;

  @Mixin private TablesOption tables = new TablesOption();

  private final StopRequest stop = new StopRequest();
  private final Instant startedAt = Instant.now();
  private volatile @Nullable String lakeId;

  @Override
  int execute() throws IOException {
    Settings settings = settings();
    PipelineSettings pipelineSettings = settings.pipeline(tables.names());
    try (Source source = openSource(settings)) {
      String teardown = teardownAdvice(settings.source(url));
      invocation().signals().handle(this::requestStop, () -> abandon(source, teardown));
      try (Pipeline pipeline = Pipeline.open(pipelineSettings, source)) {
        lakeId = pipeline.lakeId();
        return follow(pipeline, pipelineSettings.lake(), source);
      } finally {
        noteRetention(source, pipelineSettings.lake(), teardown);
      }
    }
  }

  @SuppressWarnings("try") // The ticker works by being open.
  private int follow(Pipeline pipeline, LakeSettings lake, Source source) throws IOException {
    say(
        "Following %s into %s%s"
            .formatted(source.describe(), lake.path(), once ? "." : ". Ctrl-C stops."));
    LakeStatus before = pipeline.status();
    try (ProgressTicker ticker =
        new ProgressTicker(before, pipeline::status, invocation().messages())) {
      stop.run(pipeline, once);
    }
    LakeStatus after = pipeline.status();
    boolean incomplete = after.tables().stream().anyMatch(StatusReport::isHeldUp);
    printSummary(before, after, incomplete);
    StatusReport.tableProblems(after).forEach(this::sayAtEnd);
    return once && !stop.isMade() && incomplete ? ExitStatus.FAILURE : ExitStatus.SUCCESS;
  }

  private void printSummary(LakeStatus before, LakeStatus after, boolean incomplete)
      throws IOException {
    // A copy that had to start again counts from zero.
    long copied =
        Math.max(
            0,
            Progress.sum(after.tables(), TableStatus::copiedRows)
                - Progress.sum(before.tables(), TableStatus::copiedRows));
    long changes =
        Progress.sum(after.tables(), TableStatus::changes)
            - Progress.sum(before.tables(), TableStatus::changes);
    Duration time = Duration.between(startedAt, Instant.now());
    double seconds = time.toMillis() / 1000.0;
    String outcome = stop.isMade() ? "Stopped" : incomplete ? "Incomplete" : "Caught up";
    if (json) {
      ObjectNode status = new StatusReport(after, null, null, Instant.now()).toJson();
      print(
          jsonObject()
              .put("outcome", outcome.toLowerCase(Locale.ROOT).replace(' ', '_'))
              .put("seconds", seconds)
              .put("copied_rows", copied)
              .put("changes", changes)
              .<ObjectNode>set("status", status.put("running", false)));
      return;
    }
    print(
        "%s after %s: copied %s and captured %s. Silver holds %s in %s."
            .formatted(
                outcome,
                seconds < 60 ? String.format(Locale.ROOT, "%.1fs", seconds) : Text.duration(time),
                Text.count(copied, "row"),
                Text.count(changes, "change"),
                Text.count(Progress.sum(after.tables(), TableStatus::rows), "row"),
                Text.count(
                    after.tables().stream().filter(table -> table.lakeName() != null).count(),
                    "table")));
  }

  private void requestStop() {
    say("Stopping after the current commit. A second Ctrl-C exits at once.");
    stop.make();
  }

  private void abandon(Source source, String teardown) {
    invocation().messages().redraw("");
    if (lakeId != null && source.heldUntilTeardown() != null) {
      say(source.heldUntilTeardown() + teardown);
    }
  }

  private void noteRetention(Source source, LakeSettings lake, String teardown) {
    String held = source.heldUntilTeardown();
    String id = lakeId;
    try {
      if (id == null) {
        // This run was refused, but an earlier one may have left a slot.
        LakeStatus earlier = Lake.exists(lake) ? StatusReader.read(lake) : null;
        if (earlier == null || earlier.running()) {
          return;
        }
        id = earlier.lakeId();
      }
      Source.Retention retention = source.retention(id, StatusReader.read(lake).position());
      if (retention != null) {
        sayAtEnd(retention.notice() + (held == null ? "" : teardown));
      }
    } catch (LaketailException unreachable) {
      if (id != null && held != null) {
        sayAtEnd(held + teardown);
      }
    }
  }

  private String teardownAdvice(SourceSettings source) {
    if (url == null) {
      return " To remove it:\n  " + suggest("teardown");
    }
    String safeUrl = SourceUrl.withoutPassword(url);
    return (safeUrl.equals(url)
            ? " To remove it:"
            : " To remove it, with the password in " + source.wording().passwordVariable() + ":")
        + "\n  "
        + suggest("teardown", safeUrl);
  }
}
