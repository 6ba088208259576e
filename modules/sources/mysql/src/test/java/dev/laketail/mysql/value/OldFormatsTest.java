package dev.laketail.mysql.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlTypeSamples;
import dev.laketail.testkit.MySqlTypeSamples.Sample;
import dev.laketail.testkit.MySqlVersion;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What only MariaDB stores: the temporal formats of tables from before 10.1, and some junk. */
class OldFormatsTest {
  @Test
  void oldTemporalColumnsGiveTheServersValues() {
    try (MySqlServer server =
            MySqlServer.start(
                MySqlVersion.MARIADB,
                "mysql56_temporal_format=OFF",
                "column_compression_zlib_wrap=ON");
        BothWays table = new BothWays(server)) {
      for (Sample sample : MySqlTypeSamples.temporal()) {
        table.create(sample.type()).follow().insert(sample.values());
        assertThat(table.rowsAsPrinted()).hasSameSizeAs(sample.values());
      }
      assertThat(table.columnType().declared()).contains("mariadb-5.3");

      table.create("text COMPRESSED").follow().insert(List.of("REPEAT('ab', 999)"));
      assertThat(table.values()).containsExactly("ab".repeat(999));
    }
  }

  @Test
  void bytesThatAreNoGeometryAreKeptInHex() {
    try (BothWays table = new BothWays(MySqlServer.shared(MySqlVersion.MARIADB))) {
      table.create("geometry NOT NULL").follow();
      table.write(
          "INSERT INTO $t (id) VALUES (1)",
          "INSERT INTO $t (id, v) VALUES (2, x'000000000101000000000000000000f87f0000000000000000')");
      assertThat(table.values())
          .containsExactly(
              "null / 0x", "null / 0x000000000101000000000000000000F87F0000000000000000");
    }
  }
}
