package dev.laketail.mysql.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.TableName;
import dev.laketail.mysql.client.ConnectionSettings;
import dev.laketail.mysql.client.Session;
import dev.laketail.mysql.client.Sessions;
import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlTypeSamples;
import dev.laketail.testkit.MySqlTypeSamples.Sample;
import dev.laketail.testkit.MySqlVersion;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Each type has the same cells from a copy and from the log, and they are the server's values. */
@ParameterizedClass(name = "{0}")
@MethodSource("dev.laketail.testkit.MySqlVersion#chosen")
class EveryTypeTest {
  /** The edge values come first. */
  private static final int LOOKED_UP = 24;

  private static final String UNINDEXED =
      "(?i).*(text|blob|json|vector|compressed|point|string|polygon|geom|(char|binary)\\(0).*";

  @Parameter MySqlVersion version;
  @AutoClose BothWays table;

  @BeforeEach
  void connect() {
    table = new BothWays(MySqlServer.shared(version));
  }

  @TestFactory
  Stream<DynamicTest> copyAndLogGiveTheServersValuesAndEachFindsItsRow() {
    return DynamicTest.stream(
        MySqlTypeSamples.all(version).stream(),
        Sample::toString,
        sample -> {
          boolean indexed = !sample.type().matches(UNINDEXED);
          table
              .create(sample.type() + (indexed ? ", KEY (v)" : ""))
              .follow()
              .insert(sample.values());
          assertThat(table.lakeType()).as("%s", sample).hasToString(sample.lakeType());
          List<byte[]> rows = table.rowsAsPrinted();
          assertThat(rows).hasSameSizeAs(sample.values());
          table.assertLiteralsFind(rows.subList(0, Math.min(rows.size(), LOOKED_UP)), indexed);
        });
  }

  @Test
  void impossibleDatesAreNullAndKeepTheirText() {
    assertThat(values("date", "'0000-00-00'", "'2026-02-31'", "'0000-01-01'"))
        .containsExactly("null / 0000-00-00", "null / 2026-02-31", "0000-01-01");
    assertThat(values("datetime(3)", "'2026-08-00 09:00:00.25'", "'1970-01-01'"))
        .containsExactly("null / 2026-08-00 09:00:00.250", "1970-01-01T00:00");
    assertThat(values("timestamp NULL", "0", "'1970-01-01 00:00:01'"))
        .containsExactly("null / 0000-00-00 00:00:00", "1970-01-01T00:00:01Z");
  }

  @Test
  void labelsThatReadAlikeStayApart() {
    assertThat(values("enum('a','b')", "'bogus'", "'b'")).containsExactly("", "b");
    assertThat(values("enum('a','','a')", "0", "1", "2", "3"))
        .containsExactly(" / 0", "a", "", "a / 3");
    assertThat(values("set('','a')", "0", "1", "2", "3")).containsExactly("", " / 1", "a", "a / 3");
    assertThat(values("enum(x'ff41',x'fe41') CHARACTER SET binary", "1", "2"))
        .containsExactly("\ufffdA / 1", "\ufffdA / 2");
  }

  @Test
  void labelsThatTheCatalogCannotShowNeedOnlyTheRightToSelect() {
    String reader = table.database.name() + "_reader";
    table.database.execute(
        "CREATE TABLE `labels` (`la``bel` enum('?','a','🦆'), label set('🐟'))",
        "CREATE USER " + reader + " IDENTIFIED BY 'secret'",
        "GRANT SELECT ON labels TO " + reader);
    TableName name = new TableName(table.database.name(), "labels");
    Sessions sessions =
        new Sessions(
            new ConnectionSettings(table.database.url(reader, "secret"), Map.of(), Map.of()));
    try (Session session = sessions.open()) {
      session.execute("START TRANSACTION READ ONLY");
      assertThat(
              Labels.restored(
                      session, name, "la`bel", new ColumnType("enum('?','a','?')", "utf8mb4"))
                  .declared())
          .isEqualTo("enum(x'3F','a',x'F09FA686')");
      ColumnType shown = new ColumnType("set('?')", "utf8mb4");
      assertThat(Labels.restored(session, name, "label", shown).declared())
          .isEqualTo("set(x'F09F909F')");
      assertThat(Labels.restored(session, name, "gone", shown)).isEqualTo(shown);
    }
  }

  @Test
  void geometryKeepsItsSridAndItsStoredAxes() {
    String point = "x'e610000001010000000000000000002a400000000000404a40'";
    assertThat(values("point", point)).containsExactly("SRID=4326;POINT(13 52.5)");
  }

  @Test
  void paddingIsTheSameWhateverTheWritersSqlModeAndEngine() {
    for (String engine : List.of("InnoDB", "MyISAM")) {
      table.create(
          "char(6) CHARACTER SET latin1, b bit(11), w char(3) CHARACTER SET utf32, x binary(3)");
      table.write("ALTER TABLE $t ENGINE = " + engine).follow();
      table.write(
          "SET sql_mode = 'PAD_CHAR_TO_FULL_LENGTH'",
          "INSERT INTO $t VALUES (1, 'a', 1027, 'b', ' ', 0)");
      assertThat(table.rowsAsPrinted()).hasSize(1);
    }
  }

  @Test
  void hiddenColumnsOfIndexesAreLeftOut() {
    table.create(
        version.isMariaDb()
            ? "text, UNIQUE (v)"
            : "json, KEY ((CAST(v->'$.a' AS CHAR(9) ARRAY))), KEY ((CAST(v->'$.b' AS DECIMAL(5,2) ARRAY))), KEY ((id + 1))");
    table
        .follow()
        .insert(List.of("'{\"a\": [\"x\"], \"b\": [1.5]}'"))
        .write("UPDATE $t SET tail = 1");
    assertThat(table.rowsAsPrinted()).hasSize(1);
  }

  private List<String> values(String type, String... values) {
    return table.create(type).follow().insert(List.of(values)).values();
  }
}
