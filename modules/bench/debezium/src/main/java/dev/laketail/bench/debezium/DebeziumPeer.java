package dev.laketail.bench.debezium;

import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.connect.source.SourceRecord;

/** Runs embedded Debezium, discarding every event, until the awaited number has arrived. */
public final class DebeziumPeer
    implements DebeziumEngine.ChangeConsumer<ChangeEvent<SourceRecord, SourceRecord>> {
  private final long awaited;
  private long delivered;

  private DebeziumPeer(long awaited) {
    this.awaited = awaited;
  }

  /**
   * Takes the number of events to await and a file of the engine's properties. Prints the events
   * delivered and the time. With 0 to await, it stops once it has stored its place in the log.
   */
  public static void main(String[] args) throws IOException {
    Properties settings = new Properties();
    try (Reader file = Files.newBufferedReader(Path.of(args[1]))) {
      settings.load(file);
    }
    DebeziumEngine.create(Connect.class)
        .using(settings)
        .notifying(new DebeziumPeer(Long.parseLong(args[0])))
        .build()
        .run();
    System.exit(1); // The engine returns only when it has failed, and has logged why.
  }

  @Override
  public void handleBatch(
      List<ChangeEvent<SourceRecord, SourceRecord>> events,
      DebeziumEngine.RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer)
      throws InterruptedException {
    if (events.isEmpty()) {
      return;
    }
    if (awaited > 0) {
      delivered += events.size();
      if (delivered >= awaited) {
        finish();
      }
    }
    ChangeEvent<SourceRecord, SourceRecord> last = events.get(events.size() - 1);
    committer.markProcessed(last);
    committer.markBatchFinished();
    if (awaited == 0 && !last.value().sourceOffset().containsKey("snapshot")) {
      finish();
    }
  }

  private void finish() {
    System.out.println(delivered + " " + System.currentTimeMillis());
    Runtime.getRuntime().halt(0); // An orderly shutdown would add to the peer's CPU time.
  }
}
