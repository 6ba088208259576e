package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.mysql.MySqlSource;
import dev.laketail.testkit.Engine;
import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The lake keeps its place in a binlog that rotates, is cut off, damaged or lost. */
@ParameterizedClass(name = "{0}")
@MethodSource("dev.laketail.testkit.Engine$MySql#stock")
class MySqlBinlogTest {
  @Parameter Engine.MySql engine;
  private MySqlServer server;
  private Scenario shop;

  @BeforeEach
  void startServer() {
    server = engine.start();
    server.resetBinlog(999_999);
    shop = new Scenario(server);
    shop.sql("CREATE TABLE parts (id int PRIMARY KEY, v text)");
    shop.runOnce();
  }

  @AfterEach
  void stopServer() {
    try (MySqlServer stopping = server) {
      shop.close();
    }
  }

  @Test
  void theOrderRisesWhereFileNamesAndOffsetsFall() {
    try (Scenario lagging = shop.neighbour()) {
      lagging.runOnce();
      for (String step :
          List.of(
              "INSERT INTO parts VALUES (1, repeat('a', 5000))",
              "UPDATE parts SET v = 'old'",
              "FLUSH BINARY LOGS",
              "INSERT INTO parts VALUES (1, 'mid'), (1, 'new') ON DUPLICATE KEY UPDATE v = VALUES(v)",
              "SET GLOBAL binlog_checksum = NONE; INSERT INTO parts VALUES (2, 'bare')",
              "SET GLOBAL binlog_checksum = CRC32; INSERT INTO parts VALUES (3, 'summed')")) {
        shop.sql(step);
        shop.runOnce();
      }
      lagging.runOnce();

      String first = "a".repeat(5000);
      for (Scenario each : List.of(shop, lagging)) {
        assertThat(each.bronze("parts", "v"))
            .containsExactly(first, "old", "mid", "new", "bare", "summed");
        assertThat(each.history("parts", "id", "v"))
            .containsExactly(
                "1|" + first + " closed",
                "1|old closed",
                "1|new open",
                "2|bare open",
                "3|summed open");
      }
    }
  }

  @Test
  void preparedWorkOutlivesACrash() {
    shop.start();
    shop.sql("XA START 'x'; INSERT INTO parts VALUES (1, 'prepared'); XA END 'x'; XA PREPARE 'x'");
    shop.sql("INSERT INTO parts VALUES (2, 'before')");
    shop.awaitMirrored("parts");
    shop.stop();
    server.crash();
    server.restart();
    shop.runOnce();
    shop.sql("XA COMMIT 'x'");
    shop.runOnce();

    shop.assertMirrored("parts");
    assertThat(shop.bronze("parts", "v")).containsExactly("before", "prepared");
  }

  @Test
  void aRunOutlivesAConnectionThatIsCutOrGoesSilent() {
    try (Proxy proxy = Proxy.to(server)) {
      shop.connectTo(proxy.url(shop.database()));
      shop.openWith(url -> MySqlSource.open(url, Map.of(), Map.of(), Duration.ofSeconds(2)));
      shop.start();
      shop.sql("INSERT INTO parts VALUES (0, 'first')");
      shop.awaitMirrored("parts");
      proxy.cutAfter(100_000);
      shop.sql("INSERT INTO parts SELECT g, repeat(sha2(g, 512), 8) FROM " + engine.numbers(3000));
      shop.awaitMirrored("parts");
      assertThat(proxy.cuts()).isOne();

      proxy.stall();
      shop.sql("DELETE FROM parts WHERE id = 0");
      shop.awaitMirrored("parts");
      shop.stop();
    }
    assertThat(shop.status("parts").changes()).isEqualTo(3002);
  }

  @Test
  void aPurgedBinlogIsRepairedAndAResetOneWaitsToBeAccepted() {
    shop.sql("INSERT INTO parts VALUES (1, 'old'), (2, 'old'), (3, 'old')");
    shop.runOnce();
    shop.sql("DELETE FROM parts WHERE id = 1", "UPDATE parts SET v = 'new' WHERE id = 2");
    server.purgeBinlog();
    shop.runOnce();
    shop.assertRepaired("parts", "purged");
    assertThat(shop.history("parts", "id", "v"))
        .containsExactly("1|old ended", "2|old closed", "2|new open", "3|old open");

    // The new binlog has the old one's name, and outgrows its length and its GTIDs.
    int file = Integer.parseInt(server.binlogEnd().get(0).replaceAll("\\D", ""));
    shop.sql("DELETE FROM parts");
    server.resetBinlog(file);
    shop.sql(
        IntStream.range(10, 30)
            .mapToObj("INSERT INTO parts VALUES (%d, 'next')"::formatted)
            .toArray(String[]::new));
    shop.runOnce();
    shop.assertWaitsForAccept("parts", "binlog");
    assertThat(shop.rows("silver.parts")).containsExactly("2|new", "3|old");

    shop.resyncAndAccept("parts");
    shop.sql("DELETE FROM parts WHERE id = 10");
    shop.runOnce();
    shop.assertRepaired("parts", "binlog");
  }
}
