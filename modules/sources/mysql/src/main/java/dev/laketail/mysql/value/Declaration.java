package dev.laketail.mysql.value;

import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column type taken apart, such as {@code decimal(12,2) unsigned zerofill}.
 *
 * @param arguments what stands between the parentheses
 * @param attributes what follows them
 */
record Declaration(
    Family family, String name, String arguments, String attributes, String charset) {
  private static final Pattern FORM = Pattern.compile("(\\w*)(?:\\((.*)\\))?(.*)", Pattern.DOTALL);

  static Declaration of(ColumnType type) {
    Matcher parts = FORM.matcher(type.declared());
    String name = parts.matches() ? parts.group(1).toLowerCase(Locale.ROOT) : "";
    String charset = Objects.requireNonNullElse(type.charset(), CharacterSets.BINARY);
    return new Declaration(
        Family.of(name),
        name,
        Objects.requireNonNullElse(parts.group(2), ""),
        parts.group(3).toLowerCase(Locale.ROOT),
        charset.equals("utf8") ? "utf8mb3" : charset);
  }

  /** Returns the length, the precision or the digits of a second, or 0 if none is declared. */
  int size() {
    return arguments.isEmpty() ? 0 : Integer.parseInt(arguments.split(",", -1)[0]);
  }

  int scale() {
    int comma = arguments.indexOf(',');
    return comma < 0 ? 0 : Integer.parseInt(arguments.substring(comma + 1));
  }

  boolean is(String typeName) {
    return name.equals(typeName);
  }

  boolean isUnsigned() {
    return attributes.contains("unsigned");
  }

  /** Returns the bytes of an integer, or of the length that precedes a TEXT or BLOB. */
  int width() {
    return switch (name) {
      case "tinyint", "tinytext", "tinyblob" -> 1;
      case "smallint", "text", "blob" -> 2;
      case "mediumint", "mediumtext", "mediumblob" -> 3;
      case "bigint" -> 8;
      default -> 4;
    };
  }

  boolean isPadded() {
    return is("char") || is("binary");
  }

  boolean isLargeObject() {
    return name.endsWith("text") || name.endsWith("blob");
  }

  /** Returns the most bytes that a text or binary value can have. */
  long maxBytes() {
    return isLargeObject()
        ? (1L << (8 * width())) - 1
        : (long) size() * CharacterSets.maxCharacterBytes(charset);
  }
}
