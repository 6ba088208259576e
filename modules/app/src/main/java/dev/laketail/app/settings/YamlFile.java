package dev.laketail.app.settings;

import dev.laketail.app.text.Failures;
import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Parses a file. The parser's own messages quote the file, secrets included, and are dropped. */
final class YamlFile {
  private YamlFile() {}

  static Setting read(Path file, String shownAs, Map<String, String> environment) {
    Compose parser =
        new Compose(
            LoadSettings.builder()
                .setSchema(new CoreSchema())
                .setMaxAliasesForCollections(100_000)
                .build());
    if (Files.isDirectory(file)) {
      throw refusal(shownAs + " is a folder. Give -c the settings file itself.");
    }
    try (InputStream in = Files.newInputStream(file)) {
      return new Setting(shownAs, environment, "", 1, parser.composeInputStream(in).orElse(null));
    } catch (IOException e) {
      throw refusal(
          "Cannot read the settings: %s. Check the path, or write them with \"laketail init URL\"."
              .formatted(Failures.describe(e)));
    } catch (MarkedYamlEngineException e) {
      String place =
          e.getProblemMark()
              .map(at -> ", line %d, column %d".formatted(at.getLine() + 1, at.getColumn() + 1))
              .orElse("");
      throw refusal(
          shownAs
              + place
              + ": This is not valid YAML. Indent with spaces, close each bracket and quote, and"
              + " put quotes around a value that starts with * or holds \": \" or ${...}.");
    } catch (YamlEngineException e) {
      throw refusal(shownAs + " is not a text file that YAML allows. Save it as plain UTF-8.");
    }
  }

  private static LaketailException refusal(String message) {
    return new LaketailException(Kind.SETUP, message);
  }
}
