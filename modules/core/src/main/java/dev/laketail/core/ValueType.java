package dev.laketail.core;

import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The type of a value in the lake. Only types that every engine reads are here. */
public record ValueType(Kind kind, int precision, int scale, @Nullable ValueType element) {
  public static final int MAX_DECIMAL_PRECISION = 38;

  public static final ValueType BOOLEAN = of(Kind.BOOLEAN);
  public static final ValueType INT = of(Kind.INT);
  public static final ValueType LONG = of(Kind.LONG);
  public static final ValueType FLOAT = of(Kind.FLOAT);
  public static final ValueType DOUBLE = of(Kind.DOUBLE);
  public static final ValueType DATE = of(Kind.DATE);
  public static final ValueType TIMESTAMP = of(Kind.TIMESTAMP);
  public static final ValueType TIMESTAMPTZ = of(Kind.TIMESTAMPTZ);
  public static final ValueType STRING = of(Kind.STRING);
  public static final ValueType BINARY = of(Kind.BINARY);

  /** What a type is, apart from its parameters. */
  public enum Kind {
    BOOLEAN,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    /** Held as the unscaled integer. */
    DECIMAL,
    /** Held as days since 1970 in the proleptic Gregorian calendar. */
    DATE,
    /** Held as microseconds since 1970 on a clock without a zone. */
    TIMESTAMP,
    /** Held as microseconds since 1970 in UTC. */
    TIMESTAMPTZ,
    /** Held as valid UTF-8. */
    STRING,
    BINARY,
    /** Held as a row of elements, which are values or NULL. Lists do not nest. */
    LIST
  }

  public static ValueType decimal(int precision, int scale) {
    return new ValueType(Kind.DECIMAL, precision, scale, null);
  }

  public static ValueType listOf(ValueType element) {
    return new ValueType(Kind.LIST, 0, 0, element);
  }

  private static ValueType of(Kind kind) {
    return new ValueType(kind, 0, 0, null);
  }

  public ValueType elementOrThrow() {
    return Objects.requireNonNull(element, "not a list");
  }

  @Override
  public String toString() {
    return switch (kind) {
      case DECIMAL -> "decimal(" + precision + "," + scale + ")";
      case LIST -> "list<" + element + ">";
      default -> kind.name().toLowerCase(Locale.ROOT);
    };
  }
}
