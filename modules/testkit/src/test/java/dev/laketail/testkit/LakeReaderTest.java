package dev.laketail.testkit;

import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LakeReaderTest {
  @TempDir static Path lake;

  @BeforeAll
  static void writeWithSpark() {
    Spark spark = Spark.shared();
    spark.sql(
        lake,
        """
        CREATE TABLE silver.t (id int, ok boolean, f float, d double, n decimal(38,10), day date,
          wall timestamp_ntz, at timestamp, s string, b binary, l array<string>,
          _raw map<string,string>, _before struct<id: bigint, days: array<date>>)
        TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')""");
    spark.sql(
        lake,
        """
        INSERT INTO silver.t VALUES
          (0, null, null, null, null, null, null, null, 'deleted', null, array('x'), null, null),
          (1, true, 0.1, double('NaN'), 0.0000000001, date'-0299-06-01',
            timestamp_ntz'1969-12-31 23:59:59.25', timestamp'+20271-01-01 00:00:00', '重"', X'00ff',
            array('a"', null, 'null'), map('z', '1', 'a', null),
            named_struct('id', 7, 'days', array(date'1410-07-15'))),
          (2, null, null, null, null, null, null, null, null, null, null, null, null),
          (3, false, float('-inf'), double('-0.0'), -5, null, null, null, '', X'', array(), map(),
            named_struct('id', null, 'days', null))""");
    spark.sql(lake, "DELETE FROM silver.t WHERE id = 0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Spark", "PyIceberg"})
  void readsWhatPostgresHolds(String engine) {
    LakeReader reader = reader(engine);
    try (Database db = PostgresServer.shared().createDatabase()) {
      db.execute(
          """
          CREATE TABLE t (id int, ok bool, f real, d float8, n numeric(38,10), day date,
            wall timestamp, at timestamptz, s text, b bytea, l text[]);
          INSERT INTO t VALUES
            (3, false, '-inf', '-0', -5, null, null, null, '', '', '{}'),
            (1, true, 0.1, 'NaN', 1e-10, '0300-06-01 BC', '1969-12-31 23:59:59.25',
              '20271-01-01 05:00+05', '重"', '\\x00ff', ARRAY['a"', null, 'null']);
          INSERT INTO t VALUES (2)""");
      assertThat(reader.rows(lake, "silver.t"))
          .containsExactlyInAnyOrderElementsOf(db.canonicalRows("t"));
      Checksum checksum = reader.checksum(lake, "silver.t");
      assertThat(checksum).isEqualTo(db.checksum("t"));
      assertThat(checksum.rows()).isEqualTo(3);

      db.execute("UPDATE t SET s = '' WHERE id = 2");
      assertThat(checksum).isNotEqualTo(db.checksum("t"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Spark", "PyIceberg"})
  void readsChosenColumnsInTheirOrder(String engine) {
    assertThat(reader(engine).rows(lake, "silver.t", "_raw", "_before", "n", "day", "at"))
        .containsExactlyInAnyOrder(
            asList(
                "{\"a\": null, \"z\": \"1\"}",
                "{\"days\": [1410-07-15], \"id\": 7}",
                "0.0000000001",
                "-0299-06-01",
                "+20271-01-01T00:00:00Z"),
            asList(null, null, null, null, null),
            asList("{}", "{\"days\": null, \"id\": null}", "-5.0000000000", null, null));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Spark", "PyIceberg"})
  void goesOnAfterAFailedRead(String engine) {
    LakeReader reader = reader(engine);
    assertThatThrownBy(() -> reader.rows(lake, "silver.missing"))
        .hasMessageStartingWith(engine + " failed");
    assertThat(reader.rows(lake, "silver.t", "id")).hasSize(3);
  }

  @Test
  void sparkRunsProceduresOnAnyLake(@TempDir Path other) {
    Spark spark = Spark.shared();
    spark.sql(other, "CREATE TABLE silver.t AS SELECT 1 AS id");
    spark.sql(other, "INSERT INTO silver.t VALUES (2)");
    spark.sql(
        other,
        "CALL system.rewrite_data_files(table => 'silver.t', options => map('rewrite-all', 'true'))");
    assertThat(spark.sql(other, "SELECT record_count FROM silver.t.files"))
        .containsExactly(List.of("2"));
  }

  private static LakeReader reader(String engine) {
    return engine.equals("Spark") ? Spark.shared() : PyIceberg.shared();
  }
}
