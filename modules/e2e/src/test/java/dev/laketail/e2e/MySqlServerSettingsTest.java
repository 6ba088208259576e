package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlVersion;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers that are set up in an unusual way, or whose binlog is not as they wrote it. */
@ParameterizedClass(name = "{0}")
@MethodSource("dev.laketail.testkit.MySqlVersion#chosen")
class MySqlServerSettingsTest {
  /** In an event's header, after its time. */
  private static final int TYPE_OFFSET = 4;

  private static final int UNKNOWN_TYPE = 120;

  @Parameter MySqlVersion version;

  @Test
  void namesMatchInAnyCaseWhereTheServerFoldsThem() {
    try (MySqlServer server = MySqlServer.start(version, "lower_case_table_names=1");
        Scenario shop = new Scenario(server)) {
      String database = shop.database().name().toUpperCase(Locale.ROOT);
      shop.sql(
          "CREATE TABLE Parts (Id int PRIMARY KEY); INSERT INTO PARTS VALUES (1)",
          "CREATE TABLE Bins (Id int PRIMARY KEY); INSERT INTO BINS VALUES (1)");
      shop.connectTo(shop.database().url().replace(shop.database().name(), database));
      shop.runOnce();
      shop.sql(
          "TRUNCATE " + database + ".PARTS; INSERT INTO pArTs VALUES (2)",
          "ALTER TABLE BINS ADD n int DEFAULT 1");
      shop.runOnce();

      shop.assertMirrored("parts");
      shop.approve("bins");
      shop.assertRepaired("bins", "column");
    }
  }

  @Test
  void namesThatDifferInCaseAreTwoTablesWhereItDoesNot() {
    try (Scenario shop = new Scenario(MySqlServer.shared(version))) {
      shop.sql(
          "CREATE TABLE parts (id int PRIMARY KEY); INSERT INTO parts VALUES (1)",
          "CREATE TABLE Parts (name char(1) PRIMARY KEY); INSERT INTO Parts VALUES ('a')");
      shop.settings("tables: {Parts: {as: capital}, parts: {as: small}}");
      shop.runOnce();
      shop.sql("TRUNCATE Parts; INSERT INTO Parts VALUES ('b'); INSERT INTO parts VALUES (2)");
      shop.runOnce();

      shop.assertMirroredAs("parts", "small");
      shop.assertMirroredAs("Parts", "capital");
    }
  }

  @Test
  void aBinlogThatCannotCarryTheChangesIsRefusedWithTheFix() {
    try (MySqlServer server =
            MySqlServer.start(version, "binlog_format=MIXED", "binlog_ignore_db=test_1");
        Scenario shop = new Scenario(server)) {
      shop.sql(
          "CREATE TABLE parts (id int PRIMARY KEY)",
          "CREATE USER bare IDENTIFIED BY 'word'",
          "GRANT SELECT ON parts TO bare");
      assertThat(shop.check()).asString().contains("binlog_format", "RDS", "Cloud SQL");
      assertThatThrownBy(shop::runOnce).hasMessageContaining("binlog_format");
      assertThat(shop.lake()).doesNotExist();

      shop.sql("SET GLOBAL binlog_format = ROW");
      assertThat(shop.check()).singleElement().asString().contains("parts", "ignore");
      shop.connectAs("bare", "word");
      assertThat(shop.check()).asString().contains("GRANT", "REPLICATION SLAVE");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDamagedOrUnknownEventIsNeverPassedOver(boolean unknown) throws IOException {
    try (MySqlServer server =
            MySqlServer.start(version, "binlog_checksum=" + (unknown ? "NONE" : "CRC32"));
        Scenario shop = new Scenario(server)) {
      shop.sql("CREATE TABLE parts (id int PRIMARY KEY, v int); INSERT INTO parts VALUES (1, 0)");
      shop.runOnce();
      List<String> start = server.binlogEnd();
      shop.sql("INSERT INTO parts VALUES (2, 0)", "INSERT INTO parts VALUES (3, 0)");
      List<String> event =
          shop
              .database()
              .rows("SHOW BINLOG EVENTS IN '%s' FROM %s".formatted(start.toArray()))
              .stream()
              .filter(each -> each.get(2).startsWith("Write_rows"))
              .findFirst()
              .orElseThrow();
      try (RandomAccessFile binlog =
          new RandomAccessFile(server.dataDirectory().resolve(start.get(0)).toFile(), "rw")) {
        // The row's last byte lies before the four of the checksum.
        binlog.seek(
            unknown
                ? Long.parseLong(event.get(1)) + TYPE_OFFSET
                : Long.parseLong(event.get(4)) - 5);
        binlog.write(UNKNOWN_TYPE);
      }
      shop.runOnce();

      shop.assertRepaired("parts", "binlog");
    }
  }
}
