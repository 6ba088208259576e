package dev.laketail.testkit;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Edge values and seeded random values for each type of MySQL and MariaDB. */
public final class MySqlTypeSamples {
  /** Lets a session store every sample. */
  public static final String LENIENT = "SET sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+00:00'";

  private static final int RANDOM_VALUES = 60;
  private static final String TEXTS =
      "''|' '|'a'|' b  '|'NULL'|'it''s \\\\ \"'|'élan'|'重量 🦆'|'line\\nbreak\\t'|'nul\\0'";
  private static final String BYTES = "''|x'00'|x'ff00'|x'0120'|x'00ff0000'|x'5c27e9'";
  private static final String DAYS =
      "0000-00-00|2026-08-00|2026-00-09|2026-02-31|1900-02-29|2026-04-31|0000-01-01|0000-03-01"
          + "|0001-01-01|1582-10-10|1969-12-31|1970-01-01|2000-02-29|9999-12-31";

  /**
   * The values of one column type.
   *
   * @param values SQL expressions
   */
  public record Sample(String type, String lakeType, List<String> values) {
    @Override
    public String toString() {
      return type.length() > 60 ? type.substring(0, 60) : type;
    }
  }

  private final Random random = new Random(20_270_102);
  private final List<Sample> samples = new ArrayList<>();

  private MySqlTypeSamples() {}

  public static List<Sample> all(MySqlVersion version) {
    MySqlTypeSamples all = new MySqlTypeSamples();
    all.numbers();
    all.times();
    all.strings();
    all.labels();
    all.geometries();
    if (version.isMariaDb()) {
      all.ofMariaDb();
    } else if (version == MySqlVersion.MYSQL_9) {
      all.add("vector(3)", "list<float>", "TO_VECTOR('[1.5,-0.1,3e38]')|TO_VECTOR('[7]')");
    }
    return all.samples;
  }

  /** Returns the samples of DATETIME, TIMESTAMP and TIME, and of DATE and YEAR. */
  public static List<Sample> temporal() {
    MySqlTypeSamples all = new MySqlTypeSamples();
    all.times();
    return all.samples;
  }

  private void numbers() {
    String limits = "0|1|-1|127|128|-1e30|1e30|9223372036854775807|9223372036854775808";
    Supplier<Object> integers = () -> random.nextLong() >> random.nextInt(64);
    for (String type :
        List.of(
            "tinyint(1)",
            "tinyint unsigned",
            "smallint",
            "smallint unsigned",
            "mediumint",
            "mediumint unsigned",
            "mediumint(9) zerofill",
            "int")) {
      add(type, "int", limits, integers);
    }
    add("int unsigned", "long", limits, integers);
    add("bigint", "long", limits, integers);
    add("bigint unsigned", "decimal(20,0)", limits, integers);
    for (String digits :
        "1,0 3,3 9,0 12,2 18,9 18,18 19,1 27,9 38,0 38,30 39,0 65,0 65,30".split(" ", -1)) {
      decimal(digits, "");
    }
    decimal("8,3", " zerofill");
    decimal("45,3", " zerofill");
    String floats = "0|-0e0|0.1|7654321|16777217|1e-45|-1e-50|3.4028234e38|5e-324|2e23|-1e308";
    add("float", "float", floats, () -> random.nextGaussian() * Math.pow(9, random.nextInt(40)));
    add("double", "double", floats, () -> random.nextGaussian() * Math.pow(9, random.nextInt(300)));
    add("float(7,3)", "float", floats, () -> random.nextGaussian() * 999);
    add("double(16,4)", "double", floats, () -> random.nextGaussian() * 1e9);
    add("bit(1)", "boolean", "0|1");
    for (int bits : new int[] {2, 8, 9, 33, 64}) {
      add(
          "bit(" + bits + ")",
          "binary",
          "0|1|2|~0",
          () -> Long.toUnsignedString(random.nextLong() >>> (64 - bits)));
    }
  }

  private void decimal(String digits, String attributes) {
    int precision = Integer.parseInt(digits.split(",", -1)[0]);
    int scale = Integer.parseInt(digits.split(",", -1)[1]);
    BigInteger limit = BigInteger.TEN.pow(precision);
    String highest = new BigDecimal(limit.subtract(BigInteger.ONE), scale).toPlainString();
    String lowest = BigDecimal.valueOf(1, scale).toPlainString();
    add(
        "decimal(" + digits + ")" + attributes,
        precision > 38 ? "string" : "decimal(" + digits + ")",
        "0|-0.0|'-1e-40'|%1$s|-%1$s|%2$s|-%2$s|9223372036854775808".formatted(highest, lowest),
        () -> {
          BigInteger unscaled =
              new BigInteger(1 + random.nextInt(limit.bitLength()), random).mod(limit);
          return (random.nextBoolean() ? "-" : "")
              + new BigDecimal(unscaled, scale).toPlainString();
        });
  }

  private void times() {
    add("year", "int", "0|1901|1970|2000|2155");
    add("date", "date", quoted(DAYS), () -> "'" + day(0, 9999) + "'");
    for (int digits = 0; digits <= 6; digits++) {
      add(
          "datetime(" + digits + ")",
          "timestamp",
          quoted(
              DAYS
                  + "|2026-08-00 09:00:01.25|0000-00-00 00:00:01|2026-03-29 02:30:00|1969-12-31 23:59:59.4"),
          () -> "'" + day(0, 9998) + " " + clock(24) + "'");
      add(
          "timestamp(" + digits + ") NULL",
          "timestamptz",
          quoted(
              "0000-00-00|1970-01-01 00:00:00.4|1970-01-01 00:00:01|2026-10-25 00:30:00.000001|2038-01-19 03:14:07.4"),
          () -> "'" + day(1971, 2037) + " " + clock(24) + "'");
      add(
          "time(" + digits + ")",
          "string",
          quoted(
              "0|-02:30:00|-00:00:00.07|-00:00:00.000001|-00:00:01|24:00:00|700:00:00.000009|838:59:59|-838:59:59|-838:59:59.999999"),
          () -> (random.nextBoolean() ? "'-" : "'") + clock(838) + "'");
    }
  }

  private void strings() {
    String around = "|REPEAT('é', 125)|REPEAT('x', 251)|REPEAT('x', 252)|REPEAT('🦆', 255)";
    for (String type :
        List.of(
            "char(0)", "char(12)", "char(255)", "varchar(63)", "varchar(64)", "tinytext", "text")) {
      add(type, "string", TEXTS + around);
    }
    add("mediumtext", "string", TEXTS + "|REPEAT('é', 40000)");
    add("longtext CHARACTER SET latin1", "string", TEXTS + "|REPEAT('é', 70000)");
    for (String charset :
        List.of("latin1", "utf8mb3", "ucs2", "utf16", "utf16le", "utf32", "sjis", "ujis")) {
      add("char(130) CHARACTER SET " + charset, "string", TEXTS + "|'†'|'a† '" + around);
    }
    add("varchar(9) COLLATE latin1_bin", "string", TEXTS + "|x'8081'");
    add("varchar(9) CHARACTER SET ascii", "string", "'?'|x'e9'|x'41ff42'");
    for (String type :
        List.of(
            "binary(0)",
            "binary(4)",
            "binary(255)",
            "varbinary(255)",
            "varbinary(256)",
            "tinyblob",
            "blob",
            "longblob")) {
      add(type, "binary", BYTES + "|REPEAT(x'fb', 300)");
    }
    add("mediumblob", "binary", BYTES + "|REPEAT(x'fe', 70000)");
    add(
        "json",
        "string",
        quoted("null|{}|[1,  2.50, \"é\\\\n\"]|{\"zz\": 1e21, \"b\": {\"\": true}}"));
  }

  private void labels() {
    String few = "0|1|2|3|4|5|6|7";
    add("enum('z','a,b','it''s','\\\\n','x\\n\\r\\0',')','''','2')", "string", few + "|8");
    add("enum('🦆','?','🐟 é','a')", "string", few);
    add("enum('é','€','?') CHARACTER SET latin1", "string", few);
    add("enum('é','🦆') CHARACTER SET utf16", "string", few);
    add("enum('a','é','🦆') CHARACTER SET binary", "string", few);
    add("enum('a','','a','A')", "string", few);
    add("enum(" + numbered(255) + ")", "string", "1|128|255");
    add("enum(" + numbered(299) + ",'🦆')", "string", "1|255|256|300");
    add("set('p','it''s','🦆')", "string", few);
    add("set('a','','b')", "string", few);
    for (int members : new int[] {9, 24, 32, 33, 64}) {
      add(
          "set(" + numbered(members) + ")",
          "string",
          "0|1|1 << " + (members - 1),
          () -> random.nextLong() >>> (64 - members) | 1);
    }
    add("set(" + numbered(63) + ",'🦆')", "string", "1 << 63|~0|'m1,🦆'");
  }

  private void geometries() {
    List<String> shapes =
        List.of(
            "POINT(13.4 -1e-20)",
            "LINESTRING(0 0,1.5 0.30000000000000004,1e21 -7)",
            "POLYGON((0 0,9 0,9 9,0 0),(2 1,3 1,3 2,2 1))",
            "MULTIPOINT(1 2,3 4)",
            "MULTILINESTRING((0 0,1 1),(2 2,3 3))",
            "MULTIPOLYGON(((0 0,1 0,1 1,0 0)),((5 5,6 5,6 6,5 5)))",
            "GEOMETRYCOLLECTION(POINT(1 2),LINESTRING(0 0,1 1))");
    StringJoiner any = new StringJoiner("|");
    for (String shape : shapes) {
      String value = "ST_GeomFromText('" + shape + "')";
      add(shape.substring(0, shape.indexOf('(')), "string", value);
      any.add(value);
    }
    any.add("ST_GeomFromText('POINT(52.5 13.4)', 4326)").add("ST_GeomFromText('POINT(1 2)', 3857)");
    add("geometry", "string", any.add("ST_GeomFromText('GEOMETRYCOLLECTION EMPTY')").toString());
  }

  private void ofMariaDb() {
    add("year(2)", "int", "0|1|69|70|99");
    add("decimal(38,38)", "decimal(38,38)", "0|0.5|-1e-38");
    add("varchar(254) COMPRESSED CHARACTER SET latin1", "string", TEXTS + "|REPEAT('é', 254)");
    add("varchar(255) COMPRESSED CHARACTER SET latin1", "string", TEXTS + "|REPEAT('é', 255)");
    add("mediumtext COMPRESSED", "string", TEXTS + "|REPEAT('é', 40000)");
    add("varbinary(900) COMPRESSED", "binary", BYTES + "|REPEAT(x'00', 900)");
    add("blob COMPRESSED", "binary", BYTES + "|REPEAT(x'01', 900)");
    add(
        "uuid",
        "string",
        quoted("00000000-0000-0000-0000-000000000000|123e4567-e89b-12d3-a456-426655440000"),
        () ->
            "'%08x%04x%x%03x%x%015x'"
                .formatted(
                    random.nextInt(),
                    random.nextInt(1 << 16),
                    1 + random.nextInt(7),
                    random.nextInt(1 << 12),
                    8 + random.nextInt(4),
                    random.nextLong() >>> 4));
    add("inet4", "string", quoted("0.0.0.0|10.0.0.0|192.0.2.32|255.255.255.255"));
    add(
        "inet6",
        "string",
        quoted("::|::1|1::|::ffff:192.0.2.1|::192.0.2.1|::ffff:0:0|::1:0:0|1:0:2:3:4:5:6:7"),
        () ->
            IntStream.range(0, 8)
                .mapToObj(i -> random.nextBoolean() ? 0 : random.nextInt(2 << random.nextInt(16)))
                .map(Integer::toHexString)
                .collect(Collectors.joining(":", "'", "'")));
  }

  private String day(int firstYear, int lastYear) {
    int year = firstYear + random.nextInt(lastYear - firstYear + 1);
    return String.format(
        Locale.ROOT, "%04d-%02d-%02d", year, 1 + random.nextInt(12), 1 + random.nextInt(31));
  }

  private String clock(int hours) {
    return String.format(
        Locale.ROOT,
        "%02d:%02d:%02d.%06d",
        random.nextInt(hours),
        random.nextInt(60),
        random.nextInt(60),
        random.nextInt(1_000_000));
  }

  private static String numbered(int count) {
    return IntStream.rangeClosed(1, count)
        .mapToObj(i -> "'m" + i + "'")
        .collect(Collectors.joining(","));
  }

  private static String quoted(String values) {
    return "'" + values.replace("|", "'|'") + "'";
  }

  private void add(String type, String lakeType, String values) {
    samples.add(new Sample(type, lakeType, List.of((values + "|NULL").split("\\|"))));
  }

  private void add(String type, String lakeType, String values, Supplier<Object> more) {
    String drawn =
        Stream.generate(more)
            .limit(RANDOM_VALUES)
            .map(String::valueOf)
            .collect(Collectors.joining("|"));
    add(type, lakeType, values + "|" + drawn);
  }
}
