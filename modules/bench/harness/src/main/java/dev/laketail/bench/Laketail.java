package dev.laketail.bench;

import dev.laketail.testkit.Checkout;
import dev.laketail.testkit.Programs;
import java.io.IOException;
import java.nio.file.Path;

/** laketail as a user runs it: through its launcher, with default settings, until it exits. */
final class Laketail implements Contender {
  private final SourceDatabase source;
  private final Meter meter;
  private final Path folder;
  private final ProcessBuilder runOnce;
  private boolean hasSnapshot;

  Laketail(SourceDatabase source, Meter meter, Path folder, String javaOptions) {
    this.source = source;
    this.meter = meter;
    this.folder = folder;
    String url = source.database().url();
    String launcher = Checkout.root().resolve("laketail").toString();
    runOnce = new ProcessBuilder(launcher, "run", url, "--once", "--lake", "lake");
    runOnce.environment().put("JAVA_OPTS", ("-Xmx512m " + javaOptions).strip());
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
    Usage usage = catchUp();
    Path lake = folder.resolve("lake");
    long cacheBytes = Meter.diskBytes(folder.resolve(".laketail"));
    long lakeBytes = Meter.diskBytes(lake);
    LakeCheck.requireEqual(source, lake);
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

  private Usage catchUp() throws IOException, InterruptedException {
    Usage usage = meter.run(Entrant.LAKETAIL, runOnce, folder);
    hasSnapshot = true;
    return usage;
  }
}
