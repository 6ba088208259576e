package dev.laketail.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.Database;
import dev.laketail.testkit.MySqlDatabase;
import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlVersion;
import dev.laketail.testkit.PostgresServer;
import dev.laketail.testkit.Programs;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WorkloadTest {
  private static final double SCALE = 0.002;

  @ParameterizedTest
  @EnumSource(Workload.class)
  void theCountedWorkIsWhatTheLogHoldsAndEndsWithAWrittenRow(Workload workload) throws Exception {
    try (Database database = PostgresServer.shared().createDatabase()) {
      SourceDatabase source = new PostgresSourceDatabase(database, workload, SCALE);
      assertThat(source.load()).isEqualTo(new Work(Phase.SNAPSHOT, workload.rows(SCALE), 0));

      source.holdLog(Entrant.FLINK);
      Work changes = source.change();

      List<String> logged =
          source.column(
              """
              select kind from pg_logical_slot_get_binary_changes(
                  'flink_changes', null, null, 'proto_version', '1', 'publication_names', 'peers'),
                chr(get_byte(data, 0)) kind
              where kind in ('I', 'U', 'D')""");
      assertThat(logged).hasSize((int) changes.rows()).contains("U").last().isNotEqualTo("D");
      assertThat(logged).filteredOn("D"::equals).hasSize((int) changes.deleted());
    }
  }

  @ParameterizedTest
  @EnumSource(Workload.class)
  void theCountedWorkIsWhatTheBinlogHoldsAndEndsWithAWrittenRow(Workload workload)
      throws Exception {
    MySqlServer server = MySqlServer.shared(MySqlVersion.chosenOr(MySqlVersion.MYSQL_8_4).get(0));
    try (MySqlDatabase database = server.createDatabase()) {
      SourceDatabase source = new MySqlSourceDatabase(database, workload, SCALE);
      assertThat(source.load()).isEqualTo(new Work(Phase.SNAPSHOT, workload.rows(SCALE), 0));

      database.execute("flush binary logs");
      Work changes = source.change();

      String binlog = server.dataDirectory().resolve(server.binlogEnd().get(0)).toString();
      List<String> logged =
          Programs.run(
                  new ProcessBuilder(
                      server.binary("mysqlbinlog").toString(),
                      "--no-defaults",
                      "-v",
                      "--base64-output=decode-rows",
                      binlog))
              .lines()
              .filter(line -> line.matches("### (INSERT|UPDATE|DELETE) .*"))
              .map(line -> line.substring(4, 5))
              .toList();
      assertThat(logged).hasSize((int) changes.rows()).contains("U").last().isNotEqualTo("D");
      assertThat(logged).filteredOn("D"::equals).hasSize((int) changes.deleted());
    }
  }
}
