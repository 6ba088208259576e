package dev.laketail.bench;

import dev.laketail.testkit.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Embedded Debezium with no sink: the ceiling for any pipeline that is built on it. */
record Debezium(SourceDatabase source, Scratch scratch, PeerJvm jvm) implements Contender {
  private static final String MAIN_CLASS = "dev.laketail.bench.debezium.DebeziumPeer";

  @Override
  public void holdLog() {
    source.createSlot(slot(Phase.CHANGES));
  }

  @Override
  public Result run(Work work) throws IOException, InterruptedException {
    Path folder = scratch.folder("debezium-" + work.phase());
    Path settings = Files.writeString(folder.resolve("engine.properties"), settings(work.phase()));
    Usage usage = jvm.run(Entrant.DEBEZIUM, MAIN_CLASS, folder, work.rows(), settings.toString());
    return new Result(Entrant.DEBEZIUM, work, usage, 0, 0);
  }

  private String settings(Phase phase) {
    return """
    name=benchmark
    topic.prefix=benchmark
    connector.class=io.debezium.connector.postgresql.PostgresConnector
    offset.storage=org.apache.kafka.connect.storage.MemoryOffsetBackingStore
    database.hostname=127.0.0.1
    database.port=%d
    database.dbname=%s
    database.user=%s
    database.password=%s
    plugin.name=pgoutput
    publication.autocreate.mode=disabled
    publication.name=%s
    slot.name=%s
    snapshot.mode=%s
    tombstones.on.delete=false
    max.batch.size=16384
    max.queue.size=65536
    poll.interval.ms=10
    """
        .formatted(
            source.database().server().port(),
            source.database().name(),
            PostgresServer.USER,
            PostgresServer.PASSWORD,
            SourceDatabase.PUBLICATION,
            slot(phase),
            phase == Phase.SNAPSHOT ? "initial_only" : "no_data");
  }

  private static String slot(Phase phase) {
    return "debezium_" + phase;
  }
}
