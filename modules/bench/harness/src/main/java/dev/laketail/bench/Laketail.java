package dev.laketail.bench;

import dev.laketail.testkit.Checkout;
import java.io.IOException;
import java.nio.file.Path;

/** laketail as a user runs it: through its launcher, with default settings, until it exits. */
final class Laketail implements Contender {
  private final SourceDatabase source;
  private final Meter meter;
  private final Path folder;
  private final ProcessBuilder runOnce;
  private boolean hasSlot;

  Laketail(SourceDatabase source, Meter meter, Path folder, String javaOptions) {
    this.source = source;
    this.meter = meter;
    this.folder = folder;
    String url = source.database().url();
    String launcher = Checkout.root().resolve("laketail").toString();
    runOnce = new ProcessBuilder(launcher, "run", url, "--once", "--lake", "lake");
    runOnce.environment().put("JAVA_OPTS", ("-Xmx512m " + javaOptions).strip());
  }

  /** The slot comes with the snapshot, which the changes need even when it is not timed. */
  @Override
  public void holdLog() throws IOException, InterruptedException {
    if (!hasSlot) {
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

  private Usage catchUp() throws IOException, InterruptedException {
    Usage usage = meter.run(Entrant.LAKETAIL, runOnce, folder);
    hasSlot = true;
    return usage;
  }
}
