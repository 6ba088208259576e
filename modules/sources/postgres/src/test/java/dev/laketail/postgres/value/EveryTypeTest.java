package dev.laketail.postgres.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.Cells;
import dev.laketail.core.Values;
import dev.laketail.postgres.value.Wire.Field;
import dev.laketail.testkit.Canonical;
import dev.laketail.testkit.PostgresServer;
import dev.laketail.testkit.TypeSamples;
import dev.laketail.testkit.TypeSamples.Sample;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs on the oldest and the newest server; -Dpostgres.versions=14,15 chooses others. */
@ParameterizedClass(name = "PostgreSQL {0}")
@MethodSource("versions")
class EveryTypeTest {
  private static Wire wire;

  @Parameter int version;

  static Stream<Integer> versions() {
    String versions =
        System.getProperty("postgres.versions", "13," + PostgresServer.newestVersion());
    return Arrays.stream(versions.split(",")).map(Integer::valueOf);
  }

  @BeforeParameterizedClassInvocation
  static void createDatabase(int version) throws SQLException {
    wire = new Wire(PostgresServer.shared(version).createDatabase());
    wire.db.execute(TypeSamples.USER_TYPES);
  }

  @AfterParameterizedClassInvocation
  static void dropDatabase() throws SQLException {
    if (wire != null) {
      wire.close();
      wire = null;
    }
  }

  @Test
  void everyBuiltInTypeHasASample() {
    String sampled =
        Stream.concat(samples().map(Sample::type), TypeSamples.WITHOUT_VALUES.stream())
            .map(type -> "to_regtype('" + type + "')")
            .collect(joining(", "));
    String missing =
        """
        SELECT typname FROM pg_type t
        WHERE typnamespace = 'pg_catalog'::regnamespace AND typtype NOT IN ('c', 'p')
          AND NOT EXISTS (SELECT FROM pg_type WHERE typarray = t.oid)
          AND (oid IN (%s)) IS NOT TRUE""";
    assertThat(wire.db.rows(missing.formatted(sampled))).isEmpty();
  }

  @TestFactory
  Stream<DynamicTest> copyAndLogGiveTheSourcesValue() {
    return DynamicTest.stream(samples(), Sample::type, this::checkAloneAndInArrays);
  }

  private Stream<Sample> samples() {
    return TypeSamples.all().stream().filter(sample -> sample.since() <= version);
  }

  private void checkAloneAndInArrays(Sample sample) throws Exception {
    boolean parses = !TypeSamples.WITHOUT_INPUT.contains(sample.type());
    wire.logged();
    wire.db.execute(
        """
        SET TimeZone = UTC; SELECT setseed(0.5);
        DROP TABLE IF EXISTS alone, arrays;
        CREATE TABLE alone (v %1$s);
        INSERT INTO alone %2$s;
        INSERT INTO alone VALUES (NULL)"""
            .formatted(sample.type(), sample.query()));
    check("alone", sample.lakeType(), parses);
    if (parses) {
      wire.logged();
      wire.db.execute(
          """
          CREATE TABLE arrays (v %1$s[]);
          INSERT INTO arrays VALUES (NULL), ('{}'), ('{NULL}');
          INSERT INTO arrays SELECT %2$s FROM alone WHERE num_nulls(v) = 0 LIMIT 20"""
              .formatted(sample.type(), arrayOf(sample)));
      if (!isArrayInside(sample)) {
        wire.db.execute(
            """
            INSERT INTO arrays SELECT array_agg(v) FROM alone;
            INSERT INTO arrays SELECT array_agg(v) FROM (TABLE alone OFFSET 15) ordinary;
            INSERT INTO arrays SELECT array_fill(v, '{2,2}') FROM alone LIMIT 3;
            INSERT INTO arrays SELECT array_fill(v, '{2}', '{0}') FROM alone LIMIT 3""");
      }
      String element = sample.lakeType().startsWith("list") ? "string" : sample.lakeType();
      check("arrays", "list<" + element + ">", true);
    }
  }

  /** The array functions take such a value for an array, and not for an element. */
  private static boolean isArrayInside(Sample sample) {
    return List.of("prices", "int2vector", "oidvector").contains(sample.type());
  }

  private static String arrayOf(Sample sample) {
    return isArrayInside(sample)
        ? "format('{\"%s\",\"%1$s\"}', v)::" + sample.type() + "[]"
        : "ARRAY[v]";
  }

  private void check(String table, String lakeType, boolean parses) throws Exception {
    ColumnCodec codec = wire.codec(table);
    assertThat(codec.type()).hasToString(lakeType);
    List<Field> logged = wire.logged();
    List<byte[]> cells = cells(logged, codec::readText);

    assertThat(cells(wire.copied(table), codec::readBinary))
        .as("copy of %s", table)
        .containsExactlyInAnyOrderElementsOf(cells);
    assertThat(cells.stream().map(cell -> Canonical.text(Values.of(codec.type(), cell, 0))))
        .as("values of %s", table)
        .containsExactlyInAnyOrderElementsOf(
            wire.db.canonicalRows(table).stream().map(row -> row.get(0)).toList());
    for (int i = 0; i < cells.size(); i++) {
      byte[] cell = cells.get(i);
      Field sent = logged.get(i);
      if (sent.length() >= 0 && !Cells.isValue(cell, 0)) {
        assertThat(Cells.stringValue(cell, Cells.rawText(cell, 0)))
            .isEqualTo(new String(sent.bytes(), sent.offset(), sent.length(), UTF_8));
      }
    }
    if (parses) {
      insertLiterals(table, codec, cells);
      assertThat(cells(wire.logged(), codec::readText))
          .as("literals of %s", table)
          .containsExactlyElementsOf(cells);
    }
  }

  private static void insertLiterals(String table, ColumnCodec codec, List<byte[]> cells)
      throws SQLException {
    wire.execute("TRUNCATE public." + table);
    try (PreparedStatement insert =
        wire.connection.prepareStatement("INSERT INTO public." + table + " VALUES (?)")) {
      for (byte[] cell : cells) {
        boolean isNull = !Cells.isValue(cell, 0) && !Cells.isRaw(cell, 0);
        insert.setObject(1, isNull ? null : codec.literal(cell, 0), Types.OTHER);
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }

  private static List<byte[]> cells(List<Field> fields, Wire.Reader reader) {
    List<byte[]> cells = new ArrayList<>();
    fields.forEach(field -> cells.add(field.cell(reader)));
    return cells;
  }
}
