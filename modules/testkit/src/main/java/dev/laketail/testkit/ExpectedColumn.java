package dev.laketail.testkit;

import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a lake should hold for a PostgreSQL column, following docs/types.md. The server takes arrays
 * apart and counts days, so that no mistake is shared with laketail's parsers.
 *
 * @param type the name of the base type, of the elements if this is an array
 */
record ExpectedColumn(String type, boolean isArray) {
  private static final Pattern NUMERIC = Pattern.compile("numeric\\((\\d+),(-?\\d+)\\)");
  private static final String DECIMAL = "bounded numeric";
  private static final Set<String> TIMES = Set.of("date", "timestamp", "timestamptz");
  private static final LocalDateTime LAST_TIMESTAMP =
      LocalDateTime.ofInstant(
          Instant.EPOCH.plus(Long.MAX_VALUE, ChronoUnit.MICROS), ZoneOffset.UTC);

  private static final String DESCRIBE_TYPE =
      """
      SELECT typbasetype, typtypmod, (SELECT e.oid FROM pg_type e WHERE e.typarray = t.oid),
        CASE WHEN typnamespace = 'pg_catalog'::regnamespace THEN typname ELSE 'text' END,
        format_type(oid, ?)
      FROM pg_type t WHERE oid = ?
      """;

  static ExpectedColumn of(Connection connection, long typeOid, int typmod) throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(DESCRIBE_TYPE)) {
      query.setInt(1, typmod);
      query.setLong(2, typeOid);
      ResultSet found = query.executeQuery();
      found.next();
      if (found.getLong(1) != 0) {
        return of(connection, found.getLong(1), found.getInt(2));
      }
      if (found.getLong(3) != 0) {
        ExpectedColumn element = of(connection, found.getLong(3), typmod);
        return new ExpectedColumn(element.isArray ? "text" : element.type, true);
      }
      return new ExpectedColumn(
          isDecimal(found.getString(5)) ? DECIMAL : found.getString(4), false);
    }
  }

  String select(String column) {
    if (!isArray) {
      return scalar(column);
    }
    return """
    CASE WHEN cardinality(%1$s) = 0 OR array_dims(%1$s) = '[1:' || cardinality(%1$s) || ']' THEN
      ARRAY(SELECT %2$s FROM generate_subscripts(%1$s, 1) "i " ORDER BY "i ") END"""
        .formatted(column, scalar("(" + column + "[\"i \"])"));
  }

  @Nullable Object read(ResultSet row, int index) throws SQLException {
    if (!isArray) {
      return parse(row.getString(index));
    }
    Array array = row.getArray(index);
    if (array == null) {
      return null;
    }
    List<@Nullable Object> elements = new ArrayList<>();
    for (String text : (String[]) array.getArray()) {
      Object element = parse(text);
      if (text != null
          && (element == null || (TIMES.contains(type) && text.endsWith("infinity")))) {
        return null;
      }
      elements.add(element);
    }
    return elements;
  }

  private String scalar(String value) {
    String days = "%1$s::date - date '1970-01-01'";
    String infinite = "CASE WHEN NOT isfinite(%1$s) THEN %1$s::text ELSE ";
    String template =
        switch (type) {
          case "date" -> infinite + "(" + days + ")::text END";
          case "timestamp", "timestamptz" -> infinite + days + " || ' ' || %1$s::time END";
          case "money" -> "%1$s::numeric::text";
          case "bytea" -> "encode(%1$s, 'hex')";
          case "char" ->
              "CASE WHEN %1$s::int < 0 THEN encode(charsend(%1$s), 'escape') ELSE %1$s::text END";
          default -> "CASE num_nulls(%1$s) WHEN 0 THEN format('%%s', %1$s) END";
        };
    return template.formatted(value);
  }

  private @Nullable Object parse(@Nullable String text) {
    if (text == null) {
      return null;
    }
    return switch (type) {
      case "bool" -> text.equals("t");
      case "int2", "int4", "int8", "oid", "xid", "cid" -> Long.valueOf(text);
      case "float4" -> Float.valueOf(text);
      case "float8" -> Double.valueOf(text);
      case DECIMAL, "money", "xid8" -> text.equals("NaN") ? null : new BigDecimal(text);
      case "bytea" -> HexFormat.of().parseHex(text);
      case "date" -> date(text);
      case "timestamp", "timestamptz" -> timestamp(text);
      default -> text;
    };
  }

  private static LocalDate date(String days) {
    return switch (days) {
      case "-infinity" -> LocalDate.of(1, 1, 1);
      case "infinity" -> LocalDate.of(9999, 12, 31);
      default -> LocalDate.ofEpochDay(Long.parseLong(days));
    };
  }

  private @Nullable Object timestamp(String text) {
    int space = text.indexOf(' ');
    LocalDateTime time =
        space < 0
            ? date(text).atStartOfDay()
            : date(text.substring(0, space)).atTime(LocalTime.parse(text.substring(space + 1)));
    if (time.isAfter(LAST_TIMESTAMP)) {
      return null;
    }
    return type.equals("timestamp") ? time : time.toInstant(ZoneOffset.UTC);
  }

  private static boolean isDecimal(String declaration) {
    Matcher numeric = NUMERIC.matcher(declaration);
    if (!numeric.matches()) {
      return false;
    }
    int scale = Integer.parseInt(numeric.group(2));
    int integerDigits = Integer.parseInt(numeric.group(1)) - scale;
    return Math.max(integerDigits, 0) + Math.max(scale, 0) <= 38;
  }
}
