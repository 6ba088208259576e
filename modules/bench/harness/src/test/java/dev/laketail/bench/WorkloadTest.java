package dev.laketail.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.Database;
import dev.laketail.testkit.PostgresServer;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WorkloadTest {
  private static final double SCALE = 0.002;

  @ParameterizedTest
  @EnumSource(Workload.class)
  void theCountedWorkIsWhatTheLogHoldsAndEndsWithAWrittenRow(Workload workload) throws Exception {
    try (Database database = PostgresServer.shared().createDatabase()) {
      SourceDatabase source = new SourceDatabase(database, workload, SCALE);
      assertThat(source.load()).isEqualTo(new Work(Phase.SNAPSHOT, workload.rows(SCALE), 0));

      source.createSlot("counted");
      Work changes = source.change();

      List<String> logged =
          source.column(
              """
              select kind from pg_logical_slot_get_binary_changes(
                  'counted', null, null, 'proto_version', '1', 'publication_names', 'peers'),
                chr(get_byte(data, 0)) kind
              where kind in ('I', 'U', 'D')""");
      assertThat(logged).hasSize((int) changes.rows()).contains("U").last().isNotEqualTo("D");
      assertThat(logged).filteredOn("D"::equals).hasSize((int) changes.deleted());
    }
  }
}
