package dev.laketail.app;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laketail.app.settings.Settings;
import dev.laketail.app.text.Text;
import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import dev.laketail.lake.Lake;
import dev.laketail.lake.LakeSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that every command takes, and the way that each one ends. */
@Command(sortOptions = false, sortSynopsis = false, footerHeading = "%nExamples:%n")
abstract class BaseCommand implements Callable<Integer> {
  static final String TABLE_NAMES = "By its name in the lake or at the source.";

  @Spec private @Nullable CommandSpec spec;

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      order = 10,
      description = "The settings file (default: ./laketail.yaml).")
  @Nullable String settingsFile;

  @Option(
      names = "--lake",
      paramLabel = "PATH",
      order = 11,
      description = "The lake's folder; replaces lake.path.")
  @Nullable String lakePath;

  @Option(names = "--json", order = 12, description = "Write the result as JSON.")
  boolean json;

  @Option(
      names = {"-v", "--verbose"},
      order = 13,
      description = "Show stack traces and the libraries' logs.")
  boolean verbose;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      order = 14,
      description = "Show this help.")
  boolean help;

  private final List<String> closingNotes = new ArrayList<>();

  /** Does the work and returns the exit status. */
  abstract int execute() throws Exception;

  @Override
  public final Integer call() {
    Logging.sendTo(invocation().messages(), verbose);
    try {
      int status = execute();
      invocation().out().flush();
      return status;
    } catch (Exception | Error failure) {
      if (failure instanceof IOException && "Broken pipe".equals(failure.getMessage())) {
        return ExitStatus.SUCCESS; // The reader has what it wanted, as with "| head".
      }
      if (verbose) {
        say(FailureReport.stackTrace(failure));
      }
      FailureReport report = FailureReport.of(failure);
      say("Error: " + report.message());
      return report.exitStatus();
    } finally {
      closingNotes.forEach(this::say);
    }
  }

  final Invocation invocation() {
    return ((Main) Objects.requireNonNull(spec).root().userObject()).invocation();
  }

  final Settings settings() {
    return Settings.load(invocation().folder(), settingsFile, lakePath, invocation().environment());
  }

  final LakeSettings existingLake(Settings settings) {
    LakeSettings lake = settings.lake();
    if (Lake.exists(lake)) {
      return lake;
    }
    boolean afterDemo =
        lakePath == null
            && Lake.exists(
                LakeSettings.at(invocation().folder().resolve(DemoCommand.DEFAULT_FOLDER)));
    throw new LaketailException(
        Kind.SETUP,
        "There is no lake in %s. %s"
            .formatted(
                lake.path(),
                afterDemo
                    ? "For the demo's lake, add --lake " + DemoCommand.DEFAULT_FOLDER + "."
                    : "Name its folder with --lake, or make one with \"laketail run URL\"."));
  }

  /** Returns a command to paste into a shell, with this one's settings file and lake. */
  final String suggest(String... words) {
    List<String> all = new ArrayList<>(List.of(words));
    if (settingsFile != null) {
      all.addAll(List.of("-c", settingsFile));
    }
    if (lakePath != null) {
      all.addAll(List.of("--lake", lakePath));
    }
    return commandLine(all);
  }

  final String commandLine(List<String> words) {
    return Stream.concat(Stream.of(invocation().command()), words.stream())
        .map(Text::shellWord)
        .collect(Collectors.joining(" "));
  }

  final void say(String message) {
    invocation().messages().say(message);
  }

  /** Holds a message back until after the result or the error. */
  final void sayAtEnd(String message) {
    closingNotes.add(message);
  }

  final void print(String lines) throws IOException {
    invocation().out().write(Text.printable(lines) + "\n");
  }

  final void printLine(String line) throws IOException {
    print(Text.oneLine(line));
  }

  final void print(ObjectNode result) throws IOException {
    invocation().out().write(result.toPrettyString() + "\n");
  }

  /** Returns a constant as JSON shows it. */
  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  static ObjectNode jsonObject() {
    return JsonNodeFactory.instance.objectNode();
  }
}
