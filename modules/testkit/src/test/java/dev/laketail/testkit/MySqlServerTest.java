package dev.laketail.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class MySqlServerTest {
  @ParameterizedTest
  @MethodSource("dev.laketail.testkit.MySqlVersion#chosen")
  void keepsSettingsAndRowsAcrossACrashAndLeavesNothingBehind(MySqlVersion version) {
    MySqlServer server = MySqlServer.start(version, "default_time_zone=+09:30");
    try (server;
        Database db = server.createDatabase()) {
      db.execute(
          "SET sql_mode = ''",
          """
          CREATE TABLE t (n INT(4) ZEROFILL, f FLOAT, flag BIT(1), bits BIT(12), b BINARY(2),
            d DATE, at TIMESTAMP(3) NULL, span TIME(2), word CHAR(3) CHARACTER SET latin1)""",
          """
          INSERT INTO t VALUES (7, 7654321, 1, 258, 'a', '2026-08-00', '2026-01-01 09:30:00.25',
            '-00:00:00.07', 'é')""");
      server.crash();
      assertThatThrownBy(db::connect).hasMessageContaining("refused");
      server.restart();
      assertThat(db.canonicalRows("t"))
          .containsExactly(
              Arrays.asList(
                  "7",
                  "7654321.0",
                  "true",
                  "\\x0102",
                  "\\x6100",
                  null,
                  "2026-01-01T00:00:00.250Z",
                  "-00:00:00.07",
                  "é"));
    }
    assertThat(server.dataDirectory()).doesNotExist();
  }
}
