package dev.laketail.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Embedded Debezium with no sink: the ceiling for any pipeline that is built on it. */
record Debezium(SourceDatabase source, Scratch scratch, PeerJvm jvm) implements Contender {
  private static final String MAIN_CLASS = "dev.laketail.bench.debezium.DebeziumPeer";

  /** Without a slot, Debezium runs once to note the tables' columns and its place in the log. */
  @Override
  public void holdLog() throws IOException, InterruptedException {
    source.holdLog(Entrant.DEBEZIUM);
    if (!source.hasSlots()) {
      run(Phase.CHANGES, 0, "heartbeat.interval.ms=100\noffset.flush.interval.ms=0\n");
    }
  }

  @Override
  public Result run(Work work) throws IOException, InterruptedException {
    return new Result(Entrant.DEBEZIUM, work, run(work.phase(), work.rows(), ""), 0, 0);
  }

  private Usage run(Phase phase, long events, String moreSettings)
      throws IOException, InterruptedException {
    Path folder = scratch.folder("debezium-" + phase);
    Path settings =
        Files.writeString(folder.resolve("engine.properties"), settings(phase) + moreSettings);
    return jvm.run(Entrant.DEBEZIUM, MAIN_CLASS, folder, events, settings.toString());
  }

  private String settings(Phase phase) {
    return source.debeziumSettings(phase)
        + """
        name=benchmark
        topic.prefix=benchmark
        database.hostname=127.0.0.1
        database.port=%d
        snapshot.mode=%s
        tombstones.on.delete=false
        max.batch.size=16384
        max.queue.size=65536
        poll.interval.ms=10
        """
            .formatted(
                source.database().server().port(),
                phase == Phase.SNAPSHOT ? "initial_only" : "no_data");
  }
}
