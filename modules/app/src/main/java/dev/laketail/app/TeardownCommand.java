package dev.laketail.app;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laketail.app.settings.Settings;
import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import dev.laketail.core.source.Source;
import dev.laketail.lake.LakeSettings;
import dev.laketail.pipeline.LakeStatus;
import dev.laketail.pipeline.StatusReader;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    name = "teardown",
    description =
        "Removes what laketail made at the source: on PostgreSQL, a slot and publications. Leaves the lake.",
    footer = {"  laketail teardown", "  laketail teardown postgres://app@localhost/shop"})
final class TeardownCommand extends SourceCommand {
  @Override
  int execute() throws IOException {
    Settings settings = settings();
    LakeSettings lake = existingLake(settings);
    LakeStatus status = StatusReader.read(lake);
    if (status.running()) {
      throw new LaketailException(
          Kind.SETUP, "A run is at work on the lake in " + lake.path() + ". Stop it first.");
    }
    try (Source source = openSource(settings)) {
      List<String> removed = source.teardown(status.lakeId());
      if (json) {
        ObjectNode result = jsonObject().put("source", source.describe());
        removed.forEach(result.putArray("removed")::add);
        print(result);
      } else if (source.heldUntilTeardown() == null) {
        print(
            "laketail makes nothing at %s, so there is nothing to remove."
                .formatted(source.describe()));
      } else if (removed.isEmpty()) {
        print(
            "%s holds nothing for this lake, which follows %s."
                .formatted(source.describe(), status.source()));
      } else {
        for (String thing : removed) {
          print("Removed the " + thing + ".");
        }
        print("The lake in " + lake.path() + " stays as it is.");
      }
    }
    return ExitStatus.SUCCESS;
  }
}
