package dev.laketail.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.laketail.testkit.Checkout;
import dev.laketail.testkit.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** laketail as a user runs it: through its launcher, with default settings, until it exits. */
final class Laketail implements Contender {
  private final SourceDatabase source;
  private final Meter meter;
  private final Path folder;
  private final String javaOptions;
  private final ProcessBuilder runOnce;
  private boolean hasSnapshot;

  Laketail(SourceDatabase source, Meter meter, Path folder, String javaOptions) {
    this.source = source;
    this.meter = meter;
    this.folder = folder;
    this.javaOptions = javaOptions;
    runOnce = command("run", source.database().url(), "--once");
  }

  /** Returns a command on this contender's lake. */
  ProcessBuilder command(String... arguments) {
    ProcessBuilder command = new ProcessBuilder(Checkout.root().resolve("laketail").toString());
    command.command().addAll(List.of(arguments));
    command.command().addAll(List.of("--lake", "lake"));
    command.environment().put("JAVA_OPTS", ("-Xmx512m " + javaOptions).strip());
    return command.directory(folder.toFile());
  }

  /** The changes need the snapshot even when it is not timed. */
  @Override
  public void holdLog() throws IOException, InterruptedException {
    if (!hasSnapshot) {
      catchUp();
    }
  }

  @Override
  public Result run(Work work) throws IOException, InterruptedException {
    Usage usage =
        switch (work.phase()) {
          case SNAPSHOT, CHANGES -> catchUp();
          case VERIFY -> verify(work);
          case REBUILD -> rebuild();
        };
    Path lake = folder.resolve("lake");
    long cacheBytes = Meter.diskBytes(folder.resolve(".laketail"));
    long lakeBytes = Meter.diskBytes(lake);
    if (work.phase() != Phase.VERIFY) {
      LakeCheck.requireEqual(source, lake);
    }
    return new Result(Entrant.LAKETAIL, work, usage, cacheBytes, lakeBytes);
  }

  /**
   * Keeps a copy of the lake and its cache, and returns the commands that run from either state.
   */
  String saveForReplay() {
    Path saved = folder.resolveSibling("after-snapshot");
    Programs.run(new ProcessBuilder("cp", "-a", folder.toString(), saved.toString()));
    String run =
        "cd %s && JAVA_OPTS='%s' %s"
            .formatted(
                folder,
                runOnce.environment().get("JAVA_OPTS"),
                String.join(" ", runOnce.command()));
    return """
   To replay the changes:
     rm -rf %1$s && cp -a %2$s %1$s && (%3$s)
   To take a snapshot:
     rm -rf %1$s && mkdir %1$s && (%3$s)
   """
        .formatted(folder, saved, run);
  }

  /** It exits with a failure if it finds a difference, or leaves a table out. */
  private Usage verify(Work work) throws IOException, InterruptedException {
    Usage usage =
        meter.run(Entrant.LAKETAIL, command("verify", source.database().url(), "--json"), folder);
    JsonNode result = new ObjectMapper().readTree(folder.resolve(Meter.OUTPUT).toFile());
    long rows = result.findValues("source_rows").stream().mapToLong(JsonNode::asLong).sum();
    if (rows != work.rows()) {
      throw new BenchmarkFailure("verify compared %d rows of %d.".formatted(rows, work.rows()));
    }
    return usage;
  }

  private Usage rebuild() throws IOException, InterruptedException {
    ProcessBuilder rebuild = command("rebuild");
    rebuild.command().addAll(source.tables());
    return meter.run(Entrant.LAKETAIL, rebuild, folder);
  }

  private Usage catchUp() throws IOException, InterruptedException {
    Usage usage = meter.run(Entrant.LAKETAIL, runOnce, folder);
    hasSnapshot = true;
    return usage;
  }
}
