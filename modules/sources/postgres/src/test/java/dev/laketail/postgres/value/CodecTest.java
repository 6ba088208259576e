package dev.laketail.postgres.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import dev.laketail.core.Values;
import dev.laketail.postgres.value.Wire.Field;
import dev.laketail.testkit.Canonical;
import dev.laketail.testkit.PostgresServer;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.core.Oid;

class CodecTest {
  private static Wire wire;

  @BeforeAll
  static void createDatabase() throws SQLException {
    wire = new Wire(PostgresServer.shared().createDatabase());
  }

  @AfterAll
  static void dropDatabase() throws SQLException {
    if (wire != null) {
      wire.close();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'NaN'::numeric(9,2)                 |                        | NaN
          'infinity'::date                    | 9999-12-31             | infinity
          '-infinity'::timestamptz            | 0001-01-01T00:00:00Z   | -infinity
          'infinity'::timestamp               | 9999-12-31T00:00       | infinity
          '0001-01-01 00:00+00'::timestamptz  | 0001-01-01T00:00:00Z   |
          '0300-06-01 BC'::date               | -0299-06-01            |
          '294276-01-01'::timestamp           |                        | 294276-01-01 00:00:00
          '2027-01-02 08:15+05'::timestamptz  | 2027-01-02T03:15:00Z   |
          '24:00'::time                       | 24:00:00               |
          '1 year 2 days 3.5 s'::interval     | P1Y2DT3.5S             |
          'a'::char(3)                        | `a  `                  |
          '10.0.0.1'::inet                    | 10.0.0.1               |
          'oak & elm'::tsquery                | 'oak' & 'elm'          |
          '-1234.5'::money                    | -1234.50               |
          'public.t'::regclass                | public.t               |
          (-1)::"char"                        | \\377                  |
          '{NULL,"NULL",""}'::text[]          | [null, "NULL", ""]     |
          '{{1},{2}}'::int[]                  |                        | {{1},{2}}
          '[0:0]={1}'::int[]                  |                        | [0:0]={1}
          '{2027-01-02,infinity}'::date[]     |                        | {2027-01-02,infinity}
          """)
  void landsAsDocumented(String expression, String stored, String raw) throws Exception {
    ColumnCodec codec = store(expression);
    byte[] cell = wire.logged().get(0).cell(codec::readText);
    assertThat(wire.copied("t").get(0).cell(codec::readBinary)).isEqualTo(cell);
    assertThat(Canonical.text(Values.of(codec.type(), cell, 0))).isEqualTo(stored);
    assertThat(rawText(cell)).isEqualTo(raw);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.234", "0.001", "12345.6", "-1e30", "1000.00"})
  void neverRoundsANumberThatOutgrewItsColumn(String number) throws Exception {
    ColumnCodec narrow = store("0::numeric(5,2)");
    store(number + "::numeric");
    byte[] cell = wire.logged().get(0).cell(narrow::readText);
    byte[] binary = binary("numeric_send(v)");
    assertThat(new Field(binary, 0, binary.length).cell(narrow::readBinary)).isEqualTo(cell);
    assertThat(rawText(cell)).isEqualTo(wire.db.value("TABLE t"));
  }

  @Test
  void readsADroppedTypeAsText() throws SQLException {
    wire.db.execute("CREATE TYPE gone AS ENUM ('x')");
    int oid = Integer.parseInt(wire.db.value("SELECT 'gone'::regtype::oid"));
    wire.db.execute("DROP TYPE gone");
    assertThat(new TypeCatalog().codec(wire.connection, oid, -1).type())
        .isEqualTo(ValueType.STRING);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          (-1)::"char"                         | \\377
          (-61, '重量', -128)::mixed           | (\\303,重量,\\200)
          ARRAY[[(-1)::"char"], ['a'::"char"]] | {{\\377},{a}}
          """)
  void staysUtf8OnAServerThatPrintsAHighByteAsItIs(String expression, String text)
      throws Exception {
    try (Wire old = new Wire(PostgresServer.shared(13).createDatabase())) {
      old.db.execute(
          "CREATE TYPE mixed AS (a \"char\", b text, c \"char\")",
          "CREATE TABLE t AS SELECT " + expression + " AS v");
      ColumnCodec codec = old.codec("t");
      byte[] cell = old.logged().get(0).cell(codec::readText);
      assertThat(old.copied("t").get(0).cell(codec::readBinary)).isEqualTo(cell);
      assertThat(Cells.isRaw(cell, 0) ? rawText(cell) : Cells.stringValue(cell, 0)).isEqualTo(text);
    }
  }

  @Test
  void readsAnotherEncodingAsUtf8() throws Exception {
    String options = "ENCODING LATIN1 TEMPLATE template0";
    try (Wire latin = new Wire(PostgresServer.shared().createDatabase(options))) {
      latin.db.execute("CREATE TABLE t AS SELECT '\"é\"'::jsonb AS v");
      ColumnCodec codec = latin.codec("t");
      byte[] expected = new RowBuilder().addString("\"é\"").build();
      assertThat(latin.logged().get(0).cell(codec::readText)).isEqualTo(expected);
      assertThat(latin.copied("t").get(0).cell(codec::readBinary)).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "true", "-7", "1::int8 << 40", "'text'::text", "-1234567890123456.78::numeric(18,2)",
        "12.5::numeric(38,10)", "current_date", "localtimestamp", "now()", "gen_random_uuid()",
        "'bytes'::bytea", "'[1]'::jsonb"
      })
  void commonTypesAllocateNothing(String expression) throws Exception {
    ColumnCodec codec = store(expression);
    int cells = 10_000;
    for (boolean binary : List.of(true, false)) {
      Field field = (binary ? wire.copied("t") : wire.logged()).get(0);
      Wire.Reader reader = binary ? codec::readBinary : codec::readText;
      field.cell(reader);
      byte[] bytes = field.bytes().clone();
      RowBuilder out = new RowBuilder();
      long before = allocatedBytes();
      for (int i = 0; i < cells; i++) {
        System.arraycopy(field.bytes(), 0, bytes, 0, bytes.length);
        reader.read(bytes, field.offset(), field.length(), out);
        out.clear();
      }
      assertThat((allocatedBytes() - before) / cells).isZero();
    }
  }

  @Test
  void copiesAHugeValueOnlyIntoItsRow() throws SQLException {
    int size = 10_000_000;
    byte[] text = ("\\x" + "7f".repeat(size)).getBytes(UTF_8);
    ColumnCodec codec = new TypeCatalog().codec(wire.connection, Oid.BYTEA, -1);
    RowBuilder out = new RowBuilder();
    long before = allocatedBytes();
    codec.readText(text, 0, text.length, out);
    byte[] row = out.build();
    assertThat(allocatedBytes() - before).isLessThan(size + size / 10);
    byte[] expected = new byte[size];
    Arrays.fill(expected, (byte) 0x7f);
    assertThat(Arrays.mismatch(Cells.bytesValue(row, 0), expected)).isEqualTo(-1);
  }

  /** Leaves one value in the table t, and its insert as the only one in the log. */
  private static ColumnCodec store(String expression) throws SQLException {
    wire.logged();
    wire.db.execute(
        "CREATE TABLE IF NOT EXISTS t ()",
        "CREATE TABLE shape AS SELECT " + expression + " AS v WITH NO DATA",
        "DROP TABLE t; ALTER TABLE shape RENAME TO t",
        "INSERT INTO t SELECT " + expression);
    return wire.codec("t");
  }

  private static byte[] binary(String expression) {
    String hex = wire.db.value("SELECT encode(" + expression + ", 'hex') FROM t");
    return HexFormat.of().parseHex(hex);
  }

  private static String rawText(byte[] cell) {
    return Cells.isRaw(cell, 0) ? Cells.stringValue(cell, Cells.rawText(cell, 0)) : null;
  }

  private static long allocatedBytes() {
    return ((ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
  }
}
