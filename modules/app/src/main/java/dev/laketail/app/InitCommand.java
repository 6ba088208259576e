package dev.laketail.app;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laketail.app.settings.Settings;
import dev.laketail.app.settings.SourceSettings;
import dev.laketail.app.settings.SourceUrl;
import dev.laketail.app.text.Text;
import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "init",
    description = "Writes a short settings file for a database, without its password.",
    footer = {
      "  laketail init postgres://app@localhost/shop",
      "  laketail init mysql://app@localhost/shop -c shop.yaml --lake /data/shop"
    })
final class InitCommand extends BaseCommand {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");
  private static final String TEMPLATE =
      """
      # Only source.url is required. ${NAME} stands for an environment variable.
      source:
        # The password can also come from %s.
        url: %s
        # include: %-18s # default: %s
        # exclude: [audit_log]
        # max_connections: 2          # for snapshots, verifications and repairs

      lake:
        path: %s

      # commit_interval: 5s
      # schema_changes: review        # or apply, to need no "schema approve"
      # verify_every: 24h             # compare with the source and repair; or never
      # verify_hours: "01:00-05:00"   # on this machine's clock; default: any hour
      # hash_key: ${HASH_KEY}         # needed for hash, below

      # Settings per table. This does not select tables.
      # tables:
      #   customers:
      #     deletes: soft             # keep deleted rows in silver
      #     exclude: [card_number]    # never reaches the lake
      #     hash: [phone]
      #     history: {ignore: [updated_at]}
      """;

  @Parameters(
      paramLabel = "URL",
      description = "The database, as postgres://user@host/name or mysql://user@host/name.")
  private String url = "";

  @Override
  int execute() throws IOException {
    // In a URL that the source cannot read, there is no telling where the password is.
    SourceSettings source =
        new SourceSettings(VARIABLE.matcher(url).replaceAll("1"), Map.of(), null);
    source.open(invocation().environment()).close();
    SourceSettings.Wording wording = source.wording();
    String name = Objects.requireNonNullElse(settingsFile, Settings.DEFAULT_FILE);
    Path file = invocation().folder().resolve(name).normalize();
    String stored = SourceUrl.withPasswordVariables(url);
    String content =
        TEMPLATE.formatted(
            wording.passwordPlaces(),
            Text.quoted(stored),
            "[" + Text.quoted(wording.includeExample()) + "]",
            wording.defaultTables(),
            lakeAsSeenFrom(file));
    try {
      Files.writeString(file, content, StandardOpenOption.CREATE_NEW);
    } catch (FileAlreadyExistsException e) {
      throw new LaketailException(
          Kind.SETUP, name + " already exists. Edit it, or name another file with -c.");
    }
    List<String> variables =
        VARIABLE.matcher(stored).results().map(at -> at.group(1)).distinct().toList();
    if (json) {
      ObjectNode result = jsonObject().put("file", file.toString());
      variables.forEach(result.putArray("variables")::add);
      print(result);
    } else {
      lakePath = null; // The file names the lake from here on.
      print("Wrote " + name + (stored.equals(url) ? "" : ", without the password") + ". Next:");
      for (String variable : variables) {
        print("  export " + variable + "=...");
      }
      print("  " + suggest("check") + "\n  " + suggest("run"));
    }
    return ExitStatus.SUCCESS;
  }

  private String lakeAsSeenFrom(Path file) {
    if (lakePath == null) {
      return "lake";
    }
    Path lake = Settings.lakeArgument(invocation().folder(), lakePath, invocation().environment());
    Path folder = file.resolveSibling("");
    String path = (lake.startsWith(folder) ? folder.relativize(lake) : lake).toString();
    return Text.quoted(path.isEmpty() ? "." : path.replace("${", "$${"));
  }
}
