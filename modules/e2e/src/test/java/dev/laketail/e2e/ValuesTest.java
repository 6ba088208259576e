package dev.laketail.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.pipeline.TableStatus;
import dev.laketail.testkit.PostgresServer;
import dev.laketail.testkit.Spark;
import dev.laketail.testkit.TypeSamples;
import dev.laketail.testkit.TypeSamples.Sample;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Values arrive exactly, and other engines find them by the statistics that laketail writes. */
class ValuesTest {
  @AutoClose private final Scenario shop = new Scenario();

  @Test
  void everyTypeIsTheSameFromSnapshotLogAndRebuildInBothEngines() {
    createTablesOfEveryType();
    for (String setting :
        List.of(
            "DateStyle = 'German'",
            "TimeZone = 'Asia/Kathmandu'",
            "IntervalStyle = sql_standard",
            "bytea_output = escape",
            "extra_float_digits = -9")) {
      shop.sql("ALTER DATABASE " + shop.database().name() + " SET " + setting);
    }
    List<String> tables = List.of("scalars", "arrays", "keyless");
    shop.runOnce();
    shop.assertMirrored("scalars", "arrays", "keyless");

    for (String table : tables) {
      shop.sql(
          "CREATE TEMP TABLE copy AS TABLE " + table,
          "UPDATE copy SET n = -n",
          "INSERT INTO " + table + " TABLE copy",
          "UPDATE " + table + " SET n = n");
    }
    shop.runOnce();
    for (String table : tables) {
      List<String> expected = Scenario.lines(shop.database().canonicalRows(table));
      shop.assertMirrored(table);
      assertThat(shop.rows("gold." + table + "_history")).isEqualTo(expected);
      assertThat(shop.rowsWhere("bronze." + table, "_op != 'u'")).isEqualTo(expected);
      assertThat(readBySpark("silver." + table)).isEqualTo(expected);
    }

    shop.wipeState();
    tables.forEach(
        table ->
            shop.sql(
                "UPDATE " + table + " SET n = n", "DELETE FROM " + table + " WHERE n % 7 = 3"));
    shop.runOnce();
    for (String table : tables) {
      shop.assertMirrored(table);
      assertThat(readBySpark("silver." + table)).isEqualTo(shop.rows("silver." + table));
      assertThat(readBySpark("gold." + table + "_history"))
          .isEqualTo(shop.rowsWhere("bronze." + table, "_op IN ('r', 'c')"));
    }
    assertThat(readBySpark("bronze.arrays")).isEqualTo(shop.rows("bronze.arrays"));
  }

  @Test
  void valuesThatTheLakeCannotHoldKeepTheirTextAndAreCounted() {
    shop.sql(
        "CREATE TABLE odd (id int PRIMARY KEY, fee numeric(7,2), due date, grid int[], opens time)",
        "INSERT INTO odd VALUES (1, 'NaN', 'infinity', '{{1},{2}}', '24:00')",
        "INSERT INTO odd VALUES (2, 4.5, '9999-12-31', '{NULL}', '06:30:00.000007')");
    shop.runOnce();
    shop.sql(
        "INSERT INTO odd VALUES (3, NULL, '-infinity', '[0:0]={5}', NULL)",
        "UPDATE odd SET fee = NULL WHERE id = 1");
    shop.runOnce();

    assertThat(shop.rows("silver.odd"))
        .containsExactly(
            "1|~|9999-12-31|~|24:00:00",
            "2|4.50|9999-12-31|[null]|06:30:00.000007",
            "3|~|0001-01-01|~|~");
    assertThat(shop.bronze("odd", "id", "_raw"))
        .containsExactly(
            "1|{\"due\": \"infinity\", \"fee\": \"NaN\", \"grid\": \"{{1},{2}}\"}",
            "2|~",
            "3|{\"due\": \"-infinity\", \"grid\": \"[0:0]={5}\"}",
            "1|{\"due\": \"infinity\", \"grid\": \"{{1},{2}}\"}");
    assertThat(shop.spark("SELECT id, _raw FROM bronze.odd"))
        .isEqualTo(shop.rows("bronze.odd", "id", "_raw"));
    assertThat(shop.status("odd").rawValues()).isEqualTo(7);
  }

  @Test
  void pushedDownPredicatesFindExactlyTheirRows() {
    String tail = "repeat('m', 90)";
    shop.sql(
        "CREATE TABLE stock (id int PRIMARY KEY, name text, cost numeric(9,2), big numeric(30,4), ratio float8, day date, at timestamptz, zone text)",
        "INSERT INTO stock VALUES (1, 'ash', -3.5, -1e20, 'NaN', '1969-12-31', '1969-12-31 23:59:59.5Z', 'n')",
        "INSERT INTO stock VALUES (2, 'élan', 1.28, 0.0128, -2.5, '2027-03-01', '2027-03-01 10:00Z', 'n')");
    shop.settings("tables: {stock: {partition_by: [zone]}}");
    shop.runOnce();
    for (String rows :
        List.of(
            "(3, %1$s || 'a', NULL, NULL, 'NaN', NULL, NULL, 's'), (4, %1$s || 'z', NULL, NULL, 'NaN', NULL, NULL, 's')"
                .formatted(tail),
            "(5, repeat(U&'\\+10FFFF', 40), -0.01, 1e25, 7, '0900-01-01', '1900-01-01Z', NULL), (6, U&'\\FFFD', 327.68, -0.0001, 'Infinity', '2030-01-01', '2030-01-01Z', NULL)",
            "(7, NULL, 0, 0, NULL, NULL, NULL, 'w'), (8, '', 0, 0, 0, '1970-01-01', '1970-01-01Z', 'w')")) {
      shop.sql("INSERT INTO stock VALUES " + rows);
    }
    shop.runOnce();

    String longName = "m".repeat(90);
    for (String condition :
        List.of(
            "name > 'z'",
            "name < 'b'",
            "name = ''",
            "name = '" + longName + "z'",
            "name > '" + longName + "b'",
            "name LIKE '" + longName + "%'",
            "name > '\ufffd'",
            "name IS NULL",
            "cost < 0.00",
            "cost = 1.28",
            "cost >= 327.68",
            "cost IS NULL",
            "big < -0.0001",
            "big > 0.0127",
            "ratio < 0.0",
            "ratio = 7.0",
            "ratio IS NOT NULL",
            "day < '1970-01-01'",
            "at < '1970-01-01T00:00:00+00:00'",
            "zone = 's'",
            "zone IS NULL")) {
      List<String> expected =
          Scenario.lines(shop.database().rows("SELECT id FROM stock WHERE " + condition));
      assertThat(expected).as(condition).isNotEmpty();
      for (String table : List.of("bronze.stock", "silver.stock")) {
        assertThat(shop.rowsWhere(table, condition, "id")).as(condition).isEqualTo(expected);
      }
      assertThat(shop.spark("SELECT id FROM silver.stock WHERE " + condition))
          .as(condition)
          .isEqualTo(expected);
    }
    assertThat(shop.rowsWhere("silver.stock", "ratio IS NAN", "id")).containsExactly("1", "3", "4");
    assertThat(shop.spark("SELECT id FROM silver.stock WHERE ratio = double('NaN')"))
        .containsExactly("1", "3", "4");
    assertThat(shop.spark("SELECT min(cost), max(big), count(ratio), count(*) FROM silver.stock"))
        .containsExactly("-3.50|10000000000000000000000000.0000|7|8");
  }

  @Test
  void awkwardNamesStayDistinctInBothEngines() {
    shop.sql(
        """
        CREATE TABLE "Tare's ""weight""; --" (id int PRIMARY KEY, "t.lb" int, "t lb" int, t_lb int, "T_Lb" int,
          "高さ" int, _op int, _valid_to int, _pos int, _raw int, "select" int)
        """,
        "CREATE SCHEMA a; CREATE TABLE a.b (id int PRIMARY KEY); INSERT INTO a.b VALUES (1)",
        "CREATE TABLE a_b (id int PRIMARY KEY); INSERT INTO a_b VALUES (2)",
        "CREATE TABLE \"A_B\" (id int PRIMARY KEY); INSERT INTO \"A_B\" VALUES (3)");
    String awkward = "\"Tare's \"\"weight\"\"; --\"";
    shop.runOnce();
    shop.sql("INSERT INTO " + awkward + " VALUES (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)");
    shop.runOnce();

    assertThat(shop.status().tables()).hasSize(4);
    for (TableStatus table : shop.status().tables()) {
      String name =
          "%s.\"%s\"".formatted(table.table().schema(), table.table().name().replace("\"", "\"\""));
      shop.assertMirroredAs(name, table.lakeName());
      assertThat(readBySpark("bronze." + table.lakeName()))
          .isEqualTo(Scenario.lines(shop.database().canonicalRows(name)));
    }
  }

  private List<String> readBySpark(String table) {
    return Scenario.lines(Spark.shared().rows(shop.lake(), table));
  }

  /** Row n has the nth sample of each type. */
  private void createTablesOfEveryType() {
    List<String> statements =
        new ArrayList<>(List.of(TypeSamples.USER_TYPES, "SELECT setseed(0.25)"));
    StringJoiner scalars =
        new StringJoiner(
            ", ", "CREATE TABLE scalars AS SELECT n, ", " FROM generate_series(1, 40) n");
    StringJoiner arrays =
        new StringJoiner(
            ", ", "CREATE TABLE arrays AS SELECT n, ", " FROM generate_series(1, 40) n");
    for (Sample sample : TypeSamples.all()) {
      if (sample.since() <= PostgresServer.newestVersion()) {
        String name = "c" + statements.size();
        statements.add(
            "CREATE TEMP TABLE %s AS SELECT row_number() OVER () i, v::%s FROM (%s) s(v)"
                .formatted(name, sample.type(), sample.query()));
        scalars.add("(SELECT v FROM %1$s WHERE i = n) %1$s".formatted(name));
        if (!TypeSamples.WITHOUT_INPUT.contains(sample.type())
            && !sample.type().endsWith("vector")) {
          arrays.add(
              "(SELECT ARRAY[v, NULL]::%2$s[] FROM %1$s WHERE i = n) %1$s"
                  .formatted(name, sample.type()));
        }
      }
    }
    statements.addAll(
        List.of(
            scalars.toString(),
            arrays.toString(),
            "CREATE TABLE keyless AS TABLE scalars; ALTER TABLE keyless REPLICA IDENTITY FULL",
            "ALTER TABLE scalars ADD PRIMARY KEY (n); ALTER TABLE arrays ADD PRIMARY KEY (n)"));
    shop.sql(statements.toArray(String[]::new));
  }
}
