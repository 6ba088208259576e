package dev.laketail.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class PostgresServerTest {
  @Test
  void keepsSettingsAndRowsAcrossACrashAndLeavesNothingBehind() {
    PostgresServer server = PostgresServer.start(PostgresServer.newestVersion(), "work_mem=7MB");
    try (server) {
      try (Database db = server.createDatabase()) {
        db.execute(
            "SELECT pg_create_logical_replication_slot('s', 'pgoutput')",
            "CREATE TABLE t AS SELECT 7");
        server.crash();
        assertThatThrownBy(db::connect).hasMessageContaining("refused");
        server.restart();
        assertThat(db.value("TABLE t")).isEqualTo("7");
        assertThat(db.value("SHOW work_mem")).isEqualTo("7MB");
      }
      assertThat(server.maintenanceDatabase().rows("TABLE pg_replication_slots")).isEmpty();
    }
    assertThat(server.dataDirectory()).doesNotExist();
  }
}
