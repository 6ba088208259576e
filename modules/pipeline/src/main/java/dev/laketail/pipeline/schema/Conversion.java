package dev.laketail.pipeline.schema;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import dev.laketail.core.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/**
 * Carries the values of a column's earlier type over to its present one. Only history keeps them
 * for long, as a repair gives current rows the source's own.
 */
public record Conversion(int from, ValueType fromType, int to, ValueType toType) {
  /** More digits than any decimal has would only cost time. */
  private static final int MAX_NUMBER_LENGTH = 200;

  /**
   * Adds a cell that is a value or raw in the new type; as NULL and its text if it does not fit.
   */
  public void add(byte[] row, int cell, RowBuilder into) {
    String text =
        Cells.isRaw(row, cell)
            ? Cells.stringValue(row, Cells.rawText(row, cell))
            : Values.text(fromType, row, cell);
    try {
      addParsed(text, into);
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException unfit) {
      into.startRaw().addNull().addString(text);
    }
  }

  private void addParsed(String text, RowBuilder into) {
    switch (toType.kind()) {
      case STRING, BINARY -> into.addString(text);
      case BOOLEAN -> into.addBoolean(number(text).signum() != 0);
      case INT -> into.addLong(number(text).intValueExact());
      case LONG -> into.addLong(number(text).longValueExact());
      case FLOAT -> into.addFloat(Float.parseFloat(text));
      case DOUBLE -> into.addDouble(Double.parseDouble(text));
      case DECIMAL -> {
        BigDecimal scaled = number(text).setScale(toType.scale(), RoundingMode.HALF_UP);
        if (scaled.precision() > toType.precision()) {
          throw new ArithmeticException("too many digits");
        }
        into.addUnscaled(scaled.unscaledValue());
      }
      case DATE -> {
        int days = Math.toIntExact(moment(text).toLocalDate().toEpochDay());
        into.addLong(days);
      }
      case TIMESTAMP, TIMESTAMPTZ ->
          into.addLong(Values.micros(moment(text).toInstant(ZoneOffset.UTC)));
      case LIST -> throw new IllegalArgumentException("no conversion");
    }
  }

  private static BigDecimal number(String text) {
    if (text.equals("true") || text.equals("false")) {
      return text.equals("true") ? BigDecimal.ONE : BigDecimal.ZERO;
    }
    BigDecimal number = text.length() > MAX_NUMBER_LENGTH ? null : new BigDecimal(text.strip());
    if (number == null || Math.abs(number.scale()) > MAX_NUMBER_LENGTH) {
      throw new ArithmeticException("too many digits");
    }
    return number;
  }

  private static LocalDateTime moment(String text) {
    String iso = text.strip().replace(' ', 'T').replace("Z", "");
    return iso.contains("T") ? LocalDateTime.parse(iso) : LocalDate.parse(iso).atStartOfDay();
  }
}
