package dev.laketail.app;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "schema",
    description = "Lists, approves and rejects schema changes.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      SchemaListCommand.class,
      VerdictCommand.Approve.class,
      VerdictCommand.Reject.class
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  laketail schema list",
      "  laketail schema approve orders",
      "  laketail schema reject orders notes"
    })
final class SchemaCommand {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;
}
