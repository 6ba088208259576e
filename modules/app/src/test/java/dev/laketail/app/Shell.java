package dev.laketail.app;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Runs commands in this process, as if in a folder. */
final class Shell {
  private static final Pattern WORD = Pattern.compile("'([^']*)'|\"([^\"]*)\"|(\\S+)");

  record Result(int status, String out, String err) {
    JsonNode json() throws IOException {
      return new ObjectMapper().readTree(out);
    }
  }

  final Map<String, String> environment = new HashMap<>();

  /** Completes with what a first Ctrl-C does, once a command has asked for signals. */
  final CompletableFuture<Runnable> interrupt = new CompletableFuture<>();

  private final Path folder;

  Shell(Path folder) {
    this.folder = folder;
  }

  /** Uses a thread of its own, since the common pool may have only one. */
  static CompletableFuture<Result> inBackground(Supplier<Result> command) {
    return CompletableFuture.supplyAsync(command, task -> new Thread(task).start());
  }

  Result run(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Invocation invocation =
        new Invocation(
            "./laketail",
            folder,
            environment,
            InputStream.nullInputStream(),
            out,
            new Messages(new PrintWriter(err), false),
            (stop, lastWords) -> interrupt.complete(stop));
    int status = Main.execute(invocation, arguments);
    return new Result(status, out.toString(), err.toString());
  }

  /** Runs a command as laketail printed it. */
  Result paste(String line) {
    return run(
        WORD.matcher(line)
            .results()
            .skip(1)
            .map(word -> word.group(word.group(1) != null ? 1 : word.group(2) != null ? 2 : 3))
            .toArray(String[]::new));
  }
}
