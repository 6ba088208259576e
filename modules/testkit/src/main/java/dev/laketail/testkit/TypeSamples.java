package dev.laketail.testkit;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Edge values and random values for each PostgreSQL type. */
public final class TypeSamples {
  /** Types that exist only inside indexes: no statement can put a value into a column. */
  public static final List<String> WITHOUT_VALUES =
      List.of("gtsvector", "pg_brin_bloom_summary", "pg_brin_minmax_multi_summary");

  /** Types that the server can print and copy but not parse. */
  public static final List<String> WITHOUT_INPUT =
      List.of("pg_node_tree", "pg_ndistinct", "pg_dependencies", "pg_mcv_list");

  public static final String USER_TYPES =
      """
      CREATE TYPE tone AS ENUM ('low', 'NULL', 'a "b", c', '');
      CREATE FUNCTION shout(tone) RETURNS text LANGUAGE sql AS $$ SELECT 'not the label' $$;
      CREATE CAST (tone AS text) WITH FUNCTION shout;
      CREATE TYPE pair AS (at timestamptz, data bytea, ratio float8, span interval);
      CREATE TYPE span AS RANGE (subtype = float8);
      CREATE DOMAIN cents AS numeric(8,2);
      CREATE DOMAIN price AS cents;
      CREATE DOMAIN prices AS numeric(8,2)[];
      CREATE DOMAIN mood AS tone;
      CREATE DOMAIN frame AS box;
      CREATE EXTENSION hstore;
      CREATE EXTENSION citext;
      CREATE TABLE analyzed AS SELECT g % 3 AS a, g % 3 AS b FROM generate_series(1, 99) g;
      CREATE STATISTICS correlated ON a, b FROM analyzed;
      ANALYZE analyzed;
      """;

  private static final String TEXTS =
      "|NULL|null| a |\"|\\|{x,y}|a;b|重量 🦆|line\nbreak\ttab|'|\\\"";
  private static final String RANDOM_TEXT =
      "substr(repeat(md5(random()::text) || '\"\\, {é}', 9), 1, (random() * 300)::int)";
  private static final String RANDOM_DAY = "date '4713-01-01 BC' + (random() ^ 8 * 1e8)::int";
  private static final String TIMESTAMPS =
      "infinity|-infinity|4713-01-01 00:00 BC|0001-12-31 23:59:59.999999 BC|0001-01-01|1582-10-10"
          + "|1969-12-31 23:59:59.25|1970-01-01|1999-12-31 23:59:59.000001|20271-01-01 05:00+05"
          + "|294247-01-10 04:00:54.775807+00|294247-01-10 04:00:54.775808+00"
          + "|294276-12-31 23:59:59.5+00";

  /**
   * The values of one type.
   *
   * @param query returns one column of values that can be cast to the type
   * @param since the first major version that has these values
   */
  public record Sample(String type, String lakeType, String query, int since) {
    Sample random(String expression) {
      String more = "SELECT (%s)::%s FROM generate_series(1, 200)".formatted(expression, type);
      return new Sample(type, lakeType, query + " UNION ALL " + more, since);
    }

    Sample since(int version) {
      return new Sample(type, lakeType, query, version);
    }

    @Override
    public String toString() {
      return type;
    }
  }

  private TypeSamples() {}

  public static List<Sample> all() {
    List<Sample> all = new ArrayList<>(numbers());
    all.addAll(times());
    all.addAll(strings());
    all.addAll(systemTypes());
    all.addAll(userTypes());
    return all;
  }

  private static List<Sample> numbers() {
    String floats = "NaN|Infinity|-Infinity|0|-0|0.1|1e-45|3.4028235e38|16777217";
    return List.of(
        of("bool", "boolean", "t|f"),
        of("int2", "int", "0|-1|127|128|-32768|32767").random(signed(4)),
        of("int4", "int", "0|-129|-2147483648|2147483647").random(signed(9)),
        of("int8", "long", "0|-9223372036854775808|9223372036854775807").random(signed(18)),
        of("float4", "float", floats).random("(random() - 0.5) * 10 ^ (random() * 60 - 30)"),
        of("float8", "double", floats + "|5e-324|1.7976931348623157e308|2e23")
            .random("(random() - 0.5) * 10 ^ (random() * 600 - 300)"),
        of("money", "decimal(19,2)", "0|-0.07|92233720368547758.07|-92233720368547758.08")
            .random(signed(16)),
        string("numeric", "NaN|0|1.50|1e60|-0.000000000000000000000000731").random(signed(50)),
        string("numeric", "Infinity|-Infinity").since(14),
        string("numeric(39,5)", "NaN|1e33|0"),
        string("numeric(30,-9)", "1e38").since(15),
        decimal(1, 0, "decimal(1,0)"),
        decimal(3, 3, "decimal(3,3)"),
        decimal(9, 2, "decimal(9,2)"),
        decimal(18, 0, "decimal(18,0)"),
        decimal(18, 17, "decimal(18,17)"),
        decimal(19, 1, "decimal(19,1)"),
        decimal(38, 0, "decimal(38,0)"),
        decimal(38, 11, "decimal(38,11)"),
        decimal(38, 38, "decimal(38,38)"),
        decimal(5, -3, "decimal(8,0)").since(15),
        decimal(2, 7, "decimal(7,7)").since(15));
  }

  private static List<Sample> times() {
    String moment = RANDOM_DAY + " + random() * interval '1 day'";
    return List.of(
        of(
                "date",
                "date",
                "infinity|-infinity|4713-01-01 BC|0001-02-29 BC|0001-01-01|0042-03-04|1582-10-10"
                    + "|1900-03-01|1969-12-31|2000-02-29|9999-12-31|10000-01-01|5874897-12-31")
            .random(RANDOM_DAY),
        of("timestamp", "timestamp", TIMESTAMPS).random(moment),
        of("timestamptz", "timestamptz", TIMESTAMPS).random(moment),
        of("timestamptz(0)", "timestamptz", "2027-01-02 08:15:00.6+05"),
        string("time", "00:00|24:00|08:15:00.000001").random("random() * interval '1 day'"),
        string("timetz", "24:00-15:59|08:15:00.5+05:45:30"),
        string("interval", "0|1 year -2 days 0.000001 s|-178000000 years|100 hours")
            .random("(random() - 0.5) * interval '99 years'"),
        string("interval", "infinity|-infinity").since(17),
        string("daterange", "empty|[0300-06-01 BC,infinity)"),
        string("tsrange", "(,2027-01-02 08:15]"),
        string("tstzrange", "[2027-01-02 08:15+05,)"),
        string("datemultirange", "{}|{[2027-01-02,2027-01-05),[2028-01-01,)}").since(14),
        string("tsmultirange", "{[2027-01-02 08:15,)}").since(14),
        string("tstzmultirange", "{[2027-01-02 08:15+05,)}").since(14));
  }

  private static List<Sample> strings() {
    String json = "null|\"\"|{\"n\": 12345678901234567891, \"n\":  [1.0, \"é\\n\"]}";
    return List.of(
        string("text", TEXTS).random(RANDOM_TEXT),
        string("varchar(20)", TEXTS),
        string("bpchar(20)", TEXTS),
        string("name", TEXTS),
        string("refcursor", TEXTS),
        string("\"char\"", "|a|\\|\"|,"),
        of("bytea", "binary", "|\\x00|\\x5c22ff").random("sha512(random()::text::bytea)"),
        string("uuid", "00000000-0000-0000-0000-000000000000").random("md5(random()::text)"),
        string("json", json),
        string("jsonb", json).random("jsonb_build_object('k', " + RANDOM_TEXT + ")"),
        string("jsonpath", "$.a[*] ? (@ > 1)"),
        string("xml", "|plain|<?xml version=\"1.0\" encoding=\"UTF-8\"?><a b=\"é\"/>"),
        string("inet", "10.0.0.1|10.0.0.1/8|::ffff:1.2.3.4"),
        string("cidr", "10.0.0.1/32|2001:db8::/32"),
        string("macaddr", "08-00-2B-01-02-03"),
        string("macaddr8", "08:00:2b:01:02:03:04:05"),
        string("bit(3)", "010"),
        string("varbit", "|1|0000000001"),
        string("tsvector", "|oak:1A 'e l m':2"),
        string("tsquery", "oak & !elm:*"),
        string("int4range", "empty|[2,9]"),
        string("int8range", "(,)"),
        string("numrange", "(1.50,2]"),
        string("int4multirange", "{}|{[1,2),[5,9)}").since(14),
        string("int8multirange", "{(,)}").since(14),
        string("nummultirange", "{(1.50,2]}").since(14),
        string("point", "(NaN,-0)").random("point(random(), random())"),
        string("line", "{1,-1,0.1}"),
        string("lseg", "[(0,0),(1,1)]"),
        string("box", "(0,0),(1,1)").random("box(point(random(), random()), point(2, 2))"),
        string("path", "[(0,0),(1,1)]|((0,0),(1,1),(2,0))"),
        string("polygon", "((0,0),(1,1),(2,0))"),
        string("circle", "<(1,2),0.1>"));
  }

  private static List<Sample> systemTypes() {
    String statistics = " FROM pg_statistic_ext_data";
    return List.of(
        of("oid", "long", "0|2147483648|4294967295"),
        of("xid", "long", "3|4294967295"),
        of("cid", "long", "0|4294967295"),
        of("xid8", "decimal(20,0)", "3|18446744073709551615"),
        string("tid", "(4294967295,65535)"),
        string("pg_lsn", "0/0|FFFFFFFF/FFFFFFFF"),
        string("pg_snapshot", "10:20:10,14"),
        string("txid_snapshot", "10:20:"),
        string("aclitem", "=r/postgres|postgres=a*w/postgres"),
        string("int2vector", "|1 -2 3"),
        string("oidvector", "|1 4294967295"),
        string("regclass", "-|analyzed|pg_class|4000000000"),
        string("regcollation", "\"C\""),
        string("regconfig", "english"),
        string("regdictionary", "simple"),
        string("regnamespace", "public"),
        new Sample("regoper", "string", "SELECT '||/'::regoper", 13),
        string("regoperator", "+(int4,int4)"),
        string("regproc", "shout"),
        string("regprocedure", "shout(tone)"),
        string("regrole", "postgres"),
        string("regtype", "int4|tone[]"),
        new Sample("pg_node_tree", "string", "(SELECT ev_action FROM pg_rewrite LIMIT 1)", 13),
        new Sample("pg_ndistinct", "string", "SELECT stxdndistinct" + statistics, 13),
        new Sample("pg_dependencies", "string", "SELECT stxddependencies" + statistics, 13),
        new Sample("pg_mcv_list", "string", "SELECT stxdmcv" + statistics, 13));
  }

  private static List<Sample> userTypes() {
    return List.of(
        string("tone", "low|NULL|a \"b\", c|"),
        string("mood", "low"),
        string("pair", "(,,,)|(2027-01-02 08:15+05,\\\\x00,0.30000000000000004,1 day)|(,,1,)"),
        string("span", "[0.1,0.30000000000000004)"),
        string("frame", "(0,0),(1,1)"),
        string("hstore", "|a=>NULL, \"b c\"=>\"\\\"\""),
        string("citext", TEXTS),
        of("cents", "decimal(8,2)", "3.1|NaN"),
        of("price", "decimal(8,2)", "-3.1"),
        of("prices", "list<decimal(8,2)>", "{}|{1,NULL}|{NaN}|{{1},{2}}"));
  }

  private static Sample decimal(int precision, int scale, String lakeType) {
    String unit = "e" + -scale;
    String largest = "9".repeat(precision) + unit;
    String edges = String.join("|", "NaN", "0", "1" + unit, "-1" + unit, largest, "-" + largest);
    String digits = "left(translate(repeat(md5(random()::text), 2), 'abcdef', '000990'), %s)";
    String length = "1 + floor(random() * " + precision + ")::int";
    return of("numeric(" + precision + "," + scale + ")", lakeType, edges)
        .random(
            "sign(random() - 0.5)::int * ("
                + digits.formatted(length)
                + " || '"
                + unit
                + "')::numeric");
  }

  private static String signed(int digits) {
    return "((random() - 0.5) * 10 ^ (random() * " + digits + "))::numeric";
  }

  private static Sample string(String type, String values) {
    return of(type, "string", values);
  }

  /** The values are literals with a bar between them. */
  private static Sample of(String type, String lakeType, String values) {
    String query =
        Arrays.stream(values.split("\\|", -1))
            .map(value -> "('" + value.replace("'", "''") + "'::" + type + ")")
            .collect(joining(", ", "VALUES ", ""));
    return new Sample(type, lakeType, query, 13);
  }
}
