package dev.laketail.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Parses the command line and runs one command. */
@Command(
    name = "laketail",
    description = "Follows a database's log into bronze, silver and history tables in Iceberg.",
    synopsisSubcommandLabel = "COMMAND",
    mixinStandardHelpOptions = true,
    subcommands = {
      DemoCommand.class,
      InitCommand.class,
      CheckCommand.class,
      RunCommand.class,
      StatusCommand.class,
      SqlCommand.class,
      VerifyCommand.class,
      ResyncCommand.class,
      RebuildCommand.class,
      SchemaCommand.class,
      TeardownCommand.class,
      CommandLine.HelpCommand.class
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  laketail demo",
      "  laketail run postgres://app@localhost/shop",
      "  laketail run mysql://app@localhost/shop",
      "  laketail sql \"select * from silver.orders\""
    })
public final class Main {
  private final Invocation invocation;

  private Main(Invocation invocation) {
    this.invocation = invocation;
  }

  public static void main(String[] arguments) throws IOException {
    Messages messages =
        new Messages(
            new PrintWriter(writer(FileDescriptor.err)), Boolean.getBoolean("laketail.terminal"));
    Invocation invocation =
        new Invocation(
            System.getProperty("laketail.command", "laketail"),
            Path.of("").toAbsolutePath(),
            System.getenv(),
            System.in,
            writer(FileDescriptor.out),
            messages,
            Signals.ofProcess());
    // Made now, for a heap that stays too full even to put a message together.
    byte[] outOfMemory = FailureReport.outOfMemory().concat("\n").getBytes(UTF_8);
    FileOutputStream err = new FileOutputStream(FileDescriptor.err);
    try {
      System.exit(execute(invocation, arguments));
    } catch (OutOfMemoryError e) {
      err.write(outOfMemory);
      Runtime.getRuntime().halt(ExitStatus.FAILURE);
    }
  }

  static int execute(Invocation invocation, String... arguments) {
    CommandLine commandLine =
        new CommandLine(new Main(invocation))
            .setOut(new PrintWriter(invocation.out()))
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setParameterExceptionHandler(
                (wrong, given) -> {
                  invocation.messages().say(explain(wrong, List.of(given), invocation.command()));
                  return ExitStatus.WRONG_USAGE;
                });
    String version = Main.class.getPackage().getImplementationVersion();
    commandLine.getCommandSpec().version("laketail " + Objects.requireNonNullElse(version, "dev"));
    if (arguments.length == 0) {
      invocation.messages().say(commandLine.getUsageMessage(CommandLine.Help.Ansi.OFF));
      return ExitStatus.WRONG_USAGE;
    }
    return commandLine.execute(arguments);
  }

  Invocation invocation() {
    return invocation;
  }

  private static String explain(ParameterException wrong, List<String> arguments, String command) {
    String message = String.valueOf(wrong.getMessage());
    if (wrong instanceof UnmatchedArgumentException unmatched) {
      // Only the start of the first word is repeated; the rest may be a password.
      String word = unmatched.getUnmatched().get(0);
      boolean top = !wrong.getCommandLine().getSubcommands().isEmpty();
      if (word.startsWith("-")) {
        String option = word.replaceFirst("(?sU)^(--[\\w-]*|-.?).*", "$1");
        message = top ? "Put the command before " + option : "Unknown option " + option;
      } else if (top) {
        message = word.matches("\\w+") ? "Unknown command " + word : "The command is missing";
      } else {
        message = "There are too many arguments. Put quotes around one that has spaces";
      }
      if (!unmatched.getSuggestions().isEmpty() && word.matches("[\\w-]+")) {
        message += ". Did you mean " + unmatched.getSuggestions().get(0) + "?";
      }
    }
    for (String argument : arguments) {
      if (argument.contains("://")) {
        message = message.replace(argument.replaceFirst("^--?[\\w-]+=", ""), "<URL>");
      }
    }
    String name = wrong.getCommandLine().getCommandSpec().qualifiedName();
    return "Error: %s%s See \"%s --help\"."
        .formatted(
            message,
            message.endsWith("?") ? "" : ".",
            command + name.substring("laketail".length()));
  }

  /** Unlike System.out, this reports a failed write and ignores the locale. */
  private static Writer writer(FileDescriptor stream) {
    return new BufferedWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8), 1 << 16);
  }
}
