package dev.laketail.core;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cells as Java objects, for the few places that do not handle rows in bulk. */
public final class Values {
  private Values() {}

  /** Returns what the lake stores for a cell; binary data is a {@link ByteBuffer}. */
  public static @Nullable Object of(ValueType type, byte[] row, int cell) {
    int at = Cells.stored(row, cell);
    if (!Cells.isValue(row, at)) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> Cells.longValue(row, at) != 0;
      case INT -> (int) Cells.longValue(row, at);
      case LONG -> Cells.longValue(row, at);
      case FLOAT -> Float.intBitsToFloat((int) Cells.longValue(row, at));
      case DOUBLE -> Double.longBitsToDouble(Cells.longValue(row, at));
      case DECIMAL -> new BigDecimal(Cells.bigValue(row, at), type.scale());
      case DATE -> LocalDate.ofEpochDay(Cells.longValue(row, at));
      case TIMESTAMP -> LocalDateTime.ofInstant(instant(Cells.longValue(row, at)), ZoneOffset.UTC);
      case TIMESTAMPTZ -> instant(Cells.longValue(row, at));
      case STRING -> Cells.stringValue(row, at);
      case BINARY -> ByteBuffer.wrap(Cells.bytesValue(row, at));
      case LIST -> elements(type.elementOrThrow(), row, at);
    };
  }

  /** Returns a cell as people would write it. */
  public static String text(ValueType type, byte[] row, int cell) {
    Object value = of(type, row, cell);
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    return type.equals(ValueType.BINARY) && value != null
        ? "\\x" + HexFormat.of().formatHex(Cells.bytesValue(row, Cells.stored(row, cell)))
        : String.valueOf(value);
  }

  public static Instant instant(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  public static long micros(Instant instant) {
    return Math.addExact(
        Math.multiplyExact(instant.getEpochSecond(), 1_000_000), instant.getNano() / 1000);
  }

  public static long nowMicros() {
    return micros(Instant.now());
  }

  private static List<@Nullable Object> elements(ValueType type, byte[] row, int list) {
    List<@Nullable Object> elements = new ArrayList<>();
    int end = Cells.next(row, list);
    for (int at = Cells.valueStart(row, list); at < end; at = Cells.next(row, at)) {
      elements.add(of(type, row, at));
    }
    return elements;
  }
}
