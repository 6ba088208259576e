package dev.laketail.testkit;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a lake should hold for a MySQL or MariaDB table, following docs/types.md. The
 * server prints every value, so that no mistake is shared with laketail's decoders.
 */
record MySqlExpectedRows(Database database, String table, List<String> columns) implements RowScan {
  private static final int FETCH_ROWS = 1_000;
  private static final String TEXT = "CONVERT(%s USING utf8mb4)";
  private static final String BYTES = "HEX(CAST(%s AS BINARY))";

  // The server prints a FLOAT with six digits only.
  private static final String DOUBLE = "CAST(%s AS DOUBLE)";

  // Without its SRID, MySQL prints a geometry's coordinates in their stored order.
  private static final String GEOMETRY =
      "CONCAT(IF(ST_SRID(%1$s), CONCAT('SRID=', ST_SRID(%1$s), ';'), ''), ST_AsText(ST_GeomFromWKB(ST_AsBinary(%1$s /*!80000 , 'axis-order=long-lat' */))))";

  /** An expression that gives text, and the way from that text to the lake's value. */
  private record Reading(String expression, Function<String, @Nullable Object> parser) {}

  @Override
  public void forEachRow(Consumer<List<@Nullable String>> sink) {
    Unchecked.run(
        () -> {
          try (Connection connection = database.connect();
              Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute("SET time_zone = '+00:00', sql_mode = ''");
            List<Reading> readings = plan(statement);
            String list = readings.stream().map(Reading::expression).collect(joining(", "));
            statement.setFetchSize(FETCH_ROWS);
            ResultSet result = statement.executeQuery("SELECT " + list + " FROM " + table);
            while (result.next()) {
              List<@Nullable String> row = new ArrayList<>(readings.size());
              for (Reading reading : readings) {
                String text = result.getString(row.size() + 1);
                row.add(text == null ? null : Canonical.text(reading.parser().apply(text)));
              }
              sink.accept(row);
            }
          }
        });
  }

  private List<Reading> plan(Statement statement) throws SQLException {
    Map<String, String> types = new LinkedHashMap<>();
    for (ResultSet found = statement.executeQuery("SHOW COLUMNS FROM " + table); found.next(); ) {
      types.put(found.getString("Field"), found.getString("Type"));
    }
    List<Reading> readings = new ArrayList<>();
    for (String name : columns.isEmpty() ? types.keySet() : columns) {
      String type = types.get(name);
      if (type == null) {
        throw new IllegalArgumentException(table + " has no column " + name + ".");
      }
      Reading reading = reading(type);
      String quoted = "`" + name.replace("`", "``") + "`";
      readings.add(new Reading(reading.expression().formatted(quoted), reading.parser()));
    }
    return readings;
  }

  private static Reading reading(String type) {
    return switch (type.split("[ (]", 2)[0]) {
      case "tinyint", "smallint", "mediumint", "int", "bigint", "year", "decimal" ->
          new Reading(TEXT, BigDecimal::new);
      case "float" -> new Reading(DOUBLE, text -> (float) Double.parseDouble(text));
      case "double" -> new Reading(DOUBLE, Double::valueOf);
      case "bit" ->
          new Reading(BYTES, type.equals("bit(1)") ? "01"::equals : HexFormat.of()::parseHex);
      case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" ->
          new Reading(BYTES, HexFormat.of()::parseHex);
      case "vector" -> new Reading(BYTES, MySqlExpectedRows::floats);
      case "geometry",
          "point",
          "linestring",
          "polygon",
          "multipoint",
          "multilinestring",
          "multipolygon",
          "geomcollection",
          "geometrycollection" ->
          new Reading(GEOMETRY, MySqlExpectedRows::withEnclosedPoints);
      case "date" -> new Reading(TEXT, ifPossible(LocalDate::parse));
      case "datetime" -> new Reading(TEXT, ifPossible(LocalDateTime::parse));
      case "timestamp" ->
          new Reading(
              TEXT, ifPossible(text -> LocalDateTime.parse(text).toInstant(ZoneOffset.UTC)));
      default -> new Reading(TEXT, text -> text);
    };
  }

  private static List<Float> floats(String hex) {
    FloatBuffer floats =
        ByteBuffer.wrap(HexFormat.of().parseHex(hex))
            .order(ByteOrder.LITTLE_ENDIAN)
            .asFloatBuffer();
    return IntStream.range(0, floats.limit()).mapToObj(floats::get).toList();
  }

  /** MariaDB leaves out the parentheses around each point of a MULTIPOINT. */
  private static String withEnclosedPoints(String text) {
    return Pattern.compile("(?<=MULTIPOINT\\()[^()]+")
        .matcher(text)
        .replaceAll(points -> "(" + points.group().replace(",", "),(") + ")");
  }

  /** A date that the calendar does not have is NULL in the lake. */
  private static Function<String, @Nullable Object> ifPossible(Function<String, Object> parser) {
    return text -> {
      try {
        return parser.apply(text.replace(' ', 'T'));
      } catch (DateTimeParseException impossible) {
        return null;
      }
    };
  }
}
