package dev.laketail.bench;

import dev.laketail.testkit.Database;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** The database that the contenders follow: fills it, changes it and reads its counters. */
interface SourceDatabase {
  Database database();

  /** Creates the tables and their first rows. */
  Work load() throws IOException;

  Work change();

  /**
   * Returns a program that changes the workload oltp's first rows until it is ended.
   *
   * @param folder for any file that it needs
   */
  ProcessBuilder writer(long rows, Path folder) throws IOException;

  /** Changes a table so that no reader of the log learns of it. */
  void executeUnlogged(String table, String statement);

  /** Writes out dirty pages now, so that the server does not during a timed run. */
  void checkpoint();

  /**
   * Or the first contender alone would pay for fetching the log from the disk. Twice, because Linux
   * soon drops pages that were read only once.
   */
  void readLog() throws IOException;

  /** Marks the place in the log at which the peer's changes phase starts. */
  void holdLog(Entrant peer);

  /** Returns whether the server remembers that place, or the peer has to. */
  boolean hasSlots();

  List<String> tables();

  List<String> columnNames(String table);

  /** Returns each column as Flink's SQL declares it. */
  List<String> flinkColumns(String table);

  List<String> keyNames(String table);

  /** Returns the options of Flink's connector that are this kind of server's own. */
  String flinkOptions(Phase phase);

  /** Returns the lines of Debezium's properties that are this kind of server's own. */
  String debeziumSettings(Phase phase);

  /** Returns once the other sessions have ended, and with that have reported what they used. */
  void awaitIdle();

  long serverPid() throws IOException;

  /** Returns what the server has spilled to its disk so far, or 0 if it does not count that. */
  long serverTemporaryBytes();

  default Duration serverCpu() throws IOException {
    return ProcFiles.cpuOfFamily(ProcessHandle.of(serverPid()).orElseThrow());
  }

  default List<String> column(String query) {
    return database().rows(query).stream().map(row -> Objects.requireNonNull(row.get(0))).toList();
  }

  default long number(String query) {
    return Long.parseLong(column(query).get(0));
  }
}
