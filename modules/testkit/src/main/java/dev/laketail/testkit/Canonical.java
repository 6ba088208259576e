package dev.laketail.testkit;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The one text in which tests compare values, whoever read them. NULL is null.
 *
 * <pre>
 * true  -7  1.0E10  NaN  195.00  plain text  \x00ff
 * 2027-01-02  2027-01-02T08:15  2027-01-02T08:15:00Z   as java.time prints them
 * ["a", null]  {"id": 7, "note": null}                 structs and maps are sorted by key
 * </pre>
 */
public final class Canonical {
  private Canonical() {}

  public static @Nullable String text(@Nullable Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    if (value instanceof byte[] bytes) {
      return "\\x" + HexFormat.of().formatHex(bytes);
    }
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return text(bytes);
    }
    if (value instanceof List<?> list) {
      return list.stream().map(Canonical::nested).collect(joining(", ", "[", "]"));
    }
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> nested(entry.getKey()) + ": " + nested(entry.getValue()))
          .sorted()
          .collect(joining(", ", "{", "}"));
    }
    return value == null ? null : value.toString();
  }

  private static String nested(@Nullable Object value) {
    return value instanceof String string
        ? '"' + string.replace("\\", "\\\\").replace("\"", "\\\"") + '"'
        : String.valueOf(text(value));
  }
}
