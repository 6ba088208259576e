package dev.laketail.app;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laketail.app.settings.Settings;
import dev.laketail.app.settings.SourceSettings;
import dev.laketail.core.LaketailException;
import dev.laketail.core.source.Source;
import dev.laketail.lake.LakeSettings;
import dev.laketail.pipeline.Answer.OfTable;
import dev.laketail.pipeline.LakeStatus;
import dev.laketail.pipeline.PipelineSettings;
import dev.laketail.pipeline.Request;
import dev.laketail.pipeline.Requests;
import dev.laketail.pipeline.StatusReader;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;

/** A command whose work the active run does, or else the command itself. */
abstract class RequestCommand extends BaseCommand {
  private static final Pattern LOOPBACK =
      Pattern.compile("@(localhost|127(\\.\\d+){3}|\\[::1])(:\\d+)?(/|$)");

  @Mixin UrlOption url = new UrlOption();

  /** Set once the work has needed the source and nothing but the lake has named it. */
  private @Nullable SourceSettings recorded;

  /** What the arguments ask for, and what a terminal shows meanwhile. */
  record Work(String activity, Request.Kind kind, List<String> tables, List<String> columns) {}

  abstract Work work();

  /** Prints what became of each table, and returns the exit status. */
  abstract int report(List<OfTable> tables) throws IOException;

  @Override
  final int execute() throws IOException {
    Work work = work();
    Settings settings = settings();
    LakeSettings lake = existingLake(settings);
    PipelineSettings pipeline = settings.pipelineWithoutSecrets();
    Request request = new Request(work.kind(), work.tables(), work.columns(), pipeline.tables());
    Requests requests = new Requests(pipeline);
    Messages messages = invocation().messages();
    invocation().signals().handle(requests::stop, () -> messages.redraw(""));
    messages.redraw(work.activity() + "...");
    List<OfTable> answers;
    try {
      answers = requests.execute(request, () -> openSource(settings, lake)).tables();
    } catch (CancellationException stopped) {
      say("Stopped, and nothing is lost. An active run finishes what it has begun.");
      return ExitStatus.INTERRUPTED;
    } catch (LaketailException e) {
      throw withOriginOfAddress(e, lake);
    } finally {
      messages.redraw("");
    }
    return report(answers);
  }

  /** Prints a sentence for each table that has one, then its problem. */
  final int printEach(
      List<OfTable> tables,
      Function<OfTable, List<String>> lines,
      BiConsumer<OfTable, ObjectNode> details)
      throws IOException {
    if (json) {
      print(toJson(tables, details));
    } else {
      for (OfTable table : tables) {
        for (String line : lines.apply(table)) {
          printLine(line);
        }
        if (table.problem() != null) {
          print(table.problem());
        }
      }
    }
    return tables.stream().anyMatch(table -> table.problem() != null)
        ? ExitStatus.FAILURE
        : ExitStatus.SUCCESS;
  }

  static ObjectNode toJson(List<OfTable> tables, BiConsumer<OfTable, ObjectNode> details) {
    ObjectNode result = jsonObject();
    ArrayNode list = result.putArray("tables");
    for (OfTable table : tables) {
      ObjectNode entry =
          list.addObject()
              .put("table", table.table().toString())
              .put("lake_name", table.lakeName())
              .put("phase", word(table.phase()))
              .put("rows", table.rows());
      details.accept(table, entry);
      entry.put("problem", table.problem());
    }
    return result;
  }

  private Source openSource(Settings settings, LakeSettings lake) {
    settings.requireHashKey();
    LakeStatus status = StatusReader.read(lake);
    SourceSettings named =
        url.value() != null || settings.namesSource()
            ? settings.source(url.value())
            : recordedIn(status, settings);
    Source source = named.open(invocation().environment());
    try {
      String held = source.heldUntilTeardown();
      if (held != null && source.retention(status.lakeId(), status.position()) == null) {
        sayAtEnd(held); // The work makes it anew.
      }
      return source;
    } catch (RuntimeException e) {
      source.close();
      throw e;
    }
  }

  /**
   * The lake does not know how TLS was set up, so a password must not cross a network on its word.
   */
  private SourceSettings recordedIn(LakeStatus status, Settings settings) {
    if (!LOOPBACK.matcher(status.source()).find()) {
      throw new LaketailException(
          LaketailException.Kind.SETUP,
          "No database is named. Add the URL of %s to the command, or set source.url."
              .formatted(status.source()));
    }
    recorded = settings.source(status.source());
    return recorded;
  }

  private LaketailException withOriginOfAddress(LaketailException failure, LakeSettings lake) {
    if (recorded == null || canLogIn(recorded, StatusReader.read(lake))) {
      return failure;
    }
    return new LaketailException(
        failure.kind(),
        ("%s\nNo database is named, so laketail tried %s, which the lake has recorded without its"
                + " password or parameters. Put the password in %s, or add the URL to the command.")
            .formatted(failure.getMessage(), recorded, recorded.wording().passwordPlaces()),
        failure);
  }

  /** A refused login is one of many kinds of wrong set-up, and only it needs the advice. */
  private boolean canLogIn(SourceSettings settings, LakeStatus lake) {
    try (Source source = settings.open(invocation().environment())) {
      source.retention(lake.lakeId(), lake.position());
      return true;
    } catch (LaketailException e) {
      return false;
    }
  }
}
