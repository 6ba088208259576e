package dev.laketail.bench.flink;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;

/** Runs a Flink SQL job until its Iceberg table holds the awaited number of records. */
public final class FlinkPeer {
  private static final long POLL_MILLIS = 50;

  private FlinkPeer() {}

  /**
   * Takes the number of records to await, a file with one statement a line, the location of the
   * table that they fill, and the parallelism. Prints the records committed and the time.
   */
  public static void main(String[] args) throws Exception {
    Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> fail(failure));
    long awaited = Long.parseLong(args[0]);
    TableResult submitted = submit(Files.readAllLines(Path.of(args[1])), args[3]);
    Future<?> job = submitted.getJobClient().orElseThrow().getJobExecutionResult();
    Table table = new HadoopTables().load(args[2]);
    boolean ended = false;
    while (committedRecords(table) < awaited && !ended) {
      ended = endsSoon(job);
      table.refresh();
    }
    System.out.println(committedRecords(table) + " " + System.currentTimeMillis());
    Runtime.getRuntime().halt(0); // An orderly shutdown would add to the peer's CPU time.
  }

  /** Flink's own threads would keep the process alive. */
  private static void fail(Throwable failure) {
    failure.printStackTrace(System.err);
    Runtime.getRuntime().halt(1);
  }

  private static TableResult submit(List<String> statements, String parallelism) {
    Configuration settings = new Configuration();
    settings.setString("parallelism.default", parallelism);
    settings.setString("execution.checkpointing.interval", "5 s");
    settings.setString(
        "execution.checkpointing.dir", Path.of("checkpoints").toAbsolutePath().toUri().toString());
    settings.setString("pipeline.object-reuse", "true");
    settings.setString("table.exec.sink.upsert-materialize", "NONE");
    settings.setString("restart-strategy.type", "none");
    settings.setString("rest.bind-address", "127.0.0.1");
    TableEnvironment flink =
        TableEnvironment.create(
            EnvironmentSettings.newInstance().withConfiguration(settings).build());
    int last = statements.size() - 1;
    statements.subList(0, last).forEach(flink::executeSql);
    return flink.executeSql(statements.get(last));
  }

  private static boolean endsSoon(Future<?> job) throws Exception {
    try {
      job.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
      return true;
    } catch (TimeoutException stillRunning) {
      return false;
    }
  }

  private static long committedRecords(Table table) {
    Snapshot snapshot = table.currentSnapshot();
    return snapshot == null
        ? 0
        : Long.parseLong(snapshot.summary().getOrDefault(SnapshotSummary.TOTAL_RECORDS_PROP, "0"));
  }
}
