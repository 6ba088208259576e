package dev.laketail.mysql.copy;

import dev.laketail.mysql.catalog.Column;
import dev.laketail.mysql.catalog.Table;
import dev.laketail.mysql.client.Row;
import dev.laketail.mysql.client.Session;
import dev.laketail.mysql.client.Sql;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a table into ranges of its primary key. A chunk is a condition that the server evaluates, as
 * only the server knows how its collations sort.
 */
final class ChunkPlanner {
  static final String WHOLE = "TRUE";

  private static final long MIN_BYTES = 8 << 20;
  private static final long MAX_BYTES = 128 << 20;
  private static final int CHUNKS_TO_SHARE = 8;
  private static final int MAX_CHUNKS = 2000;
  private static final int ASSUMED_ROW_BYTES = 200;

  private static final Pattern INTEGER = Pattern.compile("(tiny|small|medium|big)?int\\b.*");
  private static final Pattern PRINTED =
      Pattern.compile("(date|datetime|timestamp|time|uuid|inet[46])\\b.*");
  private static final Pattern STRING = Pattern.compile("(var)?(char|binary)\\b.*");

  private final Session session;
  private final String from;
  private final long estimatedRows;
  private final List<Column> key = new ArrayList<>();

  ChunkPlanner(Session session, Table table) {
    this.session = session;
    this.from = " FROM " + Sql.name(table.name());
    this.estimatedRows = table.rows();
    List<Row> parts = session.query("SHOW INDEX" + from);
    // The first index is the primary key, or the unique key that stands in for it.
    for (Row part : parts) {
      Column column =
          table.signature().columns().stream()
              .filter(
                  each ->
                      each.name().equals(part.textOrNull(4))
                          && table.signature().key().contains(each.name()))
              .findAny()
              .orElse(null);
      boolean whole = part.textOrNull(7) == null;
      if (!part.text(2).equals(parts.get(0).text(2))
          || column == null
          || !whole
          || literalOf(column) == null
          || !Objects.equals(part.textOrNull(5), parts.get(0).textOrNull(5))) {
        break;
      }
      key.add(column);
    }
  }

  static long rowsPerChunk(Table table) {
    long bytes = Math.max(MIN_BYTES, Math.min(MAX_BYTES, table.bytes() / CHUNKS_TO_SHARE));
    long rowBytes =
        table.rows() == 0 ? ASSUMED_ROW_BYTES : Math.max(1, table.bytes() / table.rows());
    return Math.max(1, Math.max(bytes / rowBytes, table.rows() / MAX_CHUNKS));
  }

  List<String> plan(long rowsPerChunk) {
    if (key.isEmpty()) {
      return List.of(WHOLE);
    }
    List<List<String>> bounds = evenBounds(rowsPerChunk);
    List<String> chunks = new ArrayList<>();
    String lower = WHOLE;
    for (List<String> bound : bounds == null ? countedBounds(rowsPerChunk) : bounds) {
      chunks.add(lower + " AND " + compare(bound, "<"));
      lower = compare(bound, ">=");
    }
    chunks.add(lower);
    return chunks;
  }

  /** Divides a run of integers without reading it. Returns null if it has many holes. */
  private @Nullable List<List<String>> evenBounds(long rowsPerChunk) {
    if (!INTEGER.matcher(key.get(0).type().declared()).matches()) {
      return null;
    }
    Row ends =
        session
            .query("SELECT MIN(%1$s), MAX(%1$s)%2$s".formatted(Sql.name(key.get(0).name()), from))
            .get(0);
    if (ends.textOrNull(0) == null) {
      return List.of();
    }
    BigInteger first = new BigInteger(ends.text(0));
    BigInteger span = new BigInteger(ends.text(1)).subtract(first).add(BigInteger.ONE);
    double rows =
        key.size() == 1 ? span.doubleValue() : Math.max((double) estimatedRows, span.doubleValue());
    long count = (long) Math.ceil(rows / rowsPerChunk);
    if (span.doubleValue() > 4.0 * Math.max(estimatedRows, rowsPerChunk)
        || (key.size() > 1 && span.doubleValue() < 16.0 * count)) {
      return null;
    }
    long chunks = Math.min(count, MAX_CHUNKS);
    return LongStream.range(1, chunks)
        .mapToObj(i -> span.multiply(BigInteger.valueOf(i)).divide(BigInteger.valueOf(chunks)))
        .map(step -> List.of(first.add(step).toString()))
        .toList();
  }

  /** Has the server count its way along the key. */
  private List<List<String>> countedBounds(long rowsPerChunk) {
    String literals = key.stream().map(ChunkPlanner::literalOf).collect(Collectors.joining(", "));
    String order =
        key.stream().map(column -> Sql.name(column.name())).collect(Collectors.joining(", "));
    List<List<String>> bounds = new ArrayList<>();
    String after = WHOLE;
    while (bounds.size() < MAX_CHUNKS) {
      List<Row> next =
          session.query(
              "SELECT %s%s WHERE %s ORDER BY %s LIMIT 1 OFFSET %d"
                  .formatted(literals, from, after, order, rowsPerChunk - 1));
      if (next.isEmpty()) {
        break;
      }
      bounds.add(IntStream.range(0, key.size()).mapToObj(next.get(0)::text).toList());
      after = compare(bounds.get(bounds.size() - 1), ">");
    }
    return bounds;
  }

  /** Spelled out column by column, since the server uses no index to compare whole rows. */
  private String compare(List<String> bound, String operator) {
    int last = bound.size() - 1;
    String condition = compare(key.get(last), operator, bound.get(last));
    for (int i = last - 1; i >= 0; i--) {
      condition =
          "(%s OR %s AND %s)"
              .formatted(
                  compare(key.get(i), operator.substring(0, 1), bound.get(i)),
                  compare(key.get(i), "=", bound.get(i)),
                  condition);
    }
    return condition;
  }

  /** An index finds the values of an ENUM only one by one, by their numbers. */
  private static String compare(Column column, String operator, String value) {
    String declared = column.type().declared();
    if (!declared.startsWith("enum") || operator.equals("=")) {
      return Sql.name(column.name()) + operator + value;
    }
    int number = Integer.parseInt(value);
    int most = declared.split("','", -1).length;
    IntStream numbers =
        operator.equals("<")
            ? IntStream.range(0, number)
            : IntStream.rangeClosed(operator.equals(">") ? number + 1 : number, most);
    String list = numbers.mapToObj(Integer::toString).collect(Collectors.joining(","));
    return list.isEmpty() ? "FALSE" : Sql.name(column.name()) + " IN (" + list + ")";
  }

  /**
   * Returns an expression that gives a column's value as a literal, if ranges of it use the key.
   */
  private static @Nullable String literalOf(Column column) {
    String name = Sql.name(column.name());
    String declared = column.type().declared();
    if (INTEGER.matcher(declared).matches() || declared.startsWith("decimal")) {
      return name;
    }
    if (declared.startsWith("enum")) {
      return name + "+0";
    }
    if (PRINTED.matcher(declared).matches()) {
      return "CONCAT('''', " + name + ", '''')";
    }
    String charset = Objects.requireNonNullElse(column.type().charset(), "binary");
    return STRING.matcher(declared).matches()
        ? "CONCAT('_%s X''', HEX(%s), '''')".formatted(charset, name)
        : null;
  }
}
