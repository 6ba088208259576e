package dev.laketail.mysql.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.mysql.client.Sql;
import dev.laketail.testkit.MySqlServer;
import dev.laketail.testkit.MySqlVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** MySQL's binary JSON, and edits of it, come out byte for byte as the server prints them. */
@ParameterizedClass(name = "{0}", allowZeroInvocations = true)
@MethodSource("withBinaryJson")
class JsonTest {
  private static final List<String> KEYS =
      List.of("a", "b", "zz", "é", "", "a b", "q\"\\", "1", "🦆", "x.y[0]", "\n", "$", "last");
  private static final List<String> TYPED =
      List.of(
          "4.50",
          "-0.001",
          "CAST(0 AS DECIMAL(9,2))",
          "CAST(7 AS DECIMAL(20,0))",
          "12345678901234567890123456789012345.123456789012345678901234567890",
          "1 / 3",
          "-1.5 * 0",
          "1e0 * -0e0",
          "CAST(1 AS UNSIGNED)",
          "CAST(70000 AS UNSIGNED)",
          "18446744073709551615",
          "-9223372036854775808",
          "-32768",
          "32768",
          "-2147483648",
          "2147483648",
          "TRUE",
          "FALSE",
          "NULL",
          "DATE '2027-01-02'",
          "CAST('0000-00-00' AS DATE)",
          "TIMESTAMP '2027-01-02 03:04:05'",
          "TIMESTAMP '0001-02-31 03:04:05.000007'",
          "TIME '-838:59:59'",
          "TIME '-00:00:00.07'",
          "TIME '1:02:03'",
          "x''",
          "x'00ff'",
          "b'101'",
          "CAST(REPEAT('x', 57) AS BINARY)",
          "CAST(REPEAT('y', 200) AS BINARY)",
          "BINARY 'ab'",
          "POINT(1, 2.5)",
          "CAST(2027 AS YEAR)",
          "CONVERT(x'e9' USING latin1)",
          "CONVERT(x'000108090a0b0c0d1f20222f5c7fe280a8' USING utf8mb4)");

  @Parameter MySqlVersion version;
  @AutoClose BothWays table;
  private final Random random = new Random(9);

  static Stream<MySqlVersion> withBinaryJson() {
    return MySqlVersion.chosen().stream().filter(version -> !version.isMariaDb());
  }

  @BeforeEach
  void createTable() {
    table = new BothWays(MySqlServer.shared(version)).create("json NOT NULL").follow();
  }

  @Test
  void valuesOfEverySqlTypeArePrintedAsByTheServer() {
    List<String> values = new ArrayList<>();
    for (String typed : TYPED) {
      values.add("JSON_EXTRACT(JSON_ARRAY(" + typed + "), '$[0]')");
      values.add("JSON_OBJECT('small', " + typed + ")");
      values.add(
          "JSON_ARRAY(%1$s, REPEAT('x', 70000), JSON_OBJECT('k', %1$s, 'l', REPEAT('y', 70000)))"
              .formatted(typed));
    }
    values.add("'" + "[".repeat(99) + "]".repeat(99) + "'");
    table.insert(values);
    table.write(
        "CREATE TABLE typed (a timestamp(3), b blob, c bit(9), d varbinary(3), e binary(2), f float, g year, h enum('x'), i decimal(6,2) zerofill)",
        "INSERT INTO typed VALUES ('2027-01-02 03:04:05.6', 'b', 257, 'd', 'e', 0.1, 2027, 'x', 1)",
        "INSERT INTO $t (id, v) SELECT -1, JSON_ARRAY(a, b, c, d, e, f, g, h, i) FROM typed",
        "INSERT IGNORE INTO $t (id) VALUES (-2)");
    assertThat(table.rowsAsPrinted()).hasSize(values.size() + 2);
  }

  @Test
  void doublesHaveTheServersDigits() {
    List<Double> doubles = new ArrayList<>(List.of(0.0, -0.0, Double.MAX_VALUE));
    for (int exponent = -323; exponent < 308; exponent++) {
      for (String digits : List.of("1", "2", "-5", "9.5", "-1.2345678901234567")) {
        doubles.add(Double.valueOf(digits + "e" + exponent));
      }
    }
    for (int i = 0; i < 4000; i++) {
      doubles.add(i * Double.MIN_VALUE);
      doubles.add(Math.scalb(1.0, i % 2098 - 1074));
      doubles.add(Double.longBitsToDouble(random.nextLong(0x7ff0_0000_0000_0000L)));
      doubles.add(random.nextGaussian() * Math.pow(10, random.nextInt(-20, 25)));
      doubles.add((double) (random.nextLong() >> random.nextInt(30)));
    }
    table.insert(
        doubles.stream()
            .map(value -> String.format(Locale.ROOT, "JSON_ARRAY(%.17e)", value))
            .toList());
    assertThat(table.rowsAsPrinted()).hasSameSizeAs(doubles);
  }

  @Test
  void editsInPlaceLeaveNoTraceOfTheirGaps() {
    editRandomly("");
  }

  @Test
  void partialUpdatesGiveTheWholeDocument() {
    List<String> start = table.database.server().binlogEnd();
    editRandomly("PARTIAL_JSON");
    assertThat(
            table.database.rows(
                "SHOW BINLOG EVENTS IN '%s' FROM %s".formatted(start.get(0), start.get(1))))
        .filteredOn(event -> event.get(2).equals("Update_rows_partial"))
        .hasSizeGreaterThan(200);
  }

  /** Each statement edits many documents, so that its paths fit some of them. */
  private void editRandomly(String options) {
    int rows = 300;
    table.insert(
        Stream.generate(
                () ->
                    "JSON_INSERT(%s, '$.padding', REPEAT('p', 400), '$[9]', REPEAT('p', 400))"
                        .formatted(container(3)))
            .limit(rows)
            .toList());
    for (int round = 0; round < 20; round++) {
      List<String> statements =
          new ArrayList<>(List.of("SET binlog_row_value_options = '" + options + "'", "BEGIN"));
      for (int i = 0; i < 60; i++) {
        String edited = "v";
        for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
          edited =
              random.nextInt(4) == 0
                  ? "JSON_REMOVE(%s, %s)".formatted(edited, path())
                  : "%s(%s, %s, %s)"
                      .formatted(
                          random.nextBoolean() ? "JSON_SET" : "JSON_REPLACE",
                          edited,
                          path(),
                          value(2));
        }
        statements.add(
            "UPDATE $t SET v = %s WHERE id BETWEEN %d AND %d".formatted(edited, i * 5, i * 5 + 4));
      }
      statements.add("COMMIT");
      table.write(statements.toArray(String[]::new));
      assertThat(table.agreedRows()).hasSize(rows);
    }
  }

  private String path() {
    StringBuilder path = new StringBuilder("$");
    for (int legs = 1 + random.nextInt(2) * random.nextInt(3); legs > 0; legs--) {
      path.append(
          switch (random.nextInt(6)) {
            case 0, 1 -> "[" + random.nextInt(5) + "]";
            case 2 -> random.nextBoolean() ? "[last]" : "[last-" + random.nextInt(7) + "]";
            default ->
                ".\""
                    + pick(KEYS).replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n")
                    + "\"";
          });
    }
    return Sql.literal(path.toString());
  }

  private String container(int depth) {
    boolean object = random.nextBoolean();
    return Stream.generate(() -> (object ? Sql.literal(pick(KEYS)) + ", " : "") + value(depth - 1))
        .limit(random.nextInt(object ? 9 : 5))
        .collect(Collectors.joining(", ", object ? "JSON_OBJECT(" : "JSON_ARRAY(", ")"));
  }

  private String value(int depth) {
    return switch (random.nextInt(depth > 0 ? 5 : 3)) {
      case 0 -> pick(TYPED);
      case 1 -> "REPEAT('é', " + random.nextInt(80) + ")";
      case 2 -> Long.toString(random.nextLong() >> random.nextInt(64));
      default -> container(depth);
    };
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
