package dev.laketail.mysql.value;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;
import org.jspecify.annotations.Nullable;

/**
 * TIME, a signed duration that lands as the server's text. A result leaves out the fields at its
 * end that are zero:
 *
 * <pre>
 * length, sign, days: 4 bytes, hours, minutes, seconds, microseconds: 4 bytes
 * </pre>
 */
final class TimeCodec implements Codec {
  /** The size of MariaDB's old TIME, by the digits of its fraction. */
  private static final int[] OLD_BYTES = {3, 4, 4, 5, 5, 5, 6};

  private static final long OLD_ZERO_MICROS = 839 * 3600 * Temporals.MICROS_PER_SECOND;

  private final int digits;

  TimeCodec(int digits) {
    this.digits = digits;
  }

  static int oldBytes(int digits) {
    return OLD_BYTES[digits];
  }

  @Override
  public ValueType type() {
    return ValueType.STRING;
  }

  @Override
  public int readResult(byte[] bytes, int at, RowBuilder into) {
    int length = bytes[at];
    if (length == 0) {
      add(false, 0, into);
    } else {
      long hours = Bytes.littleEndian(bytes, at + 2, 4) * 24 + bytes[at + 6];
      long micros = length == 8 ? 0 : Bytes.littleEndian(bytes, at + 9, 4);
      add(
          bytes[at + 1] != 0,
          Temporals.packTime(hours, bytes[at + 7], bytes[at + 8], micros),
          into);
    }
    return at + 1 + length;
  }

  @Override
  public @Nullable LoggedReader logged(LoggedType logged) {
    if (logged.is(LoggedType.OLD_TIME, digits)) {
      return this::readOld;
    }
    return logged.is(LoggedType.TIME, digits) ? this::readLogged : null;
  }

  @Override
  public String literal(byte[] row, int cell) {
    return "'" + Cells.stringValue(row, cell) + "'";
  }

  /** The fields and the fraction are one big-endian number, offset by half of its range. */
  private int readLogged(byte[] bytes, int at, RowBuilder into) {
    int fractionBytes = Temporals.fractionBytes(digits);
    int length = 3 + fractionBytes;
    long stored = Bytes.bigEndian(bytes, at, length) - (1L << (8 * length - 1));
    add(stored < 0, Temporals.packStored(Math.abs(stored), fractionBytes), into);
    return at + length;
  }

  /** Without a fraction this is the decimal number hhmmss, and with one a count of units. */
  private int readOld(byte[] bytes, int at, RowBuilder into) {
    int length = OLD_BYTES[digits];
    if (digits == 0) {
      long stored = Bytes.signedLittleEndian(bytes, at, length);
      add(stored < 0, Temporals.packDigits(Math.abs(stored)), into);
    } else {
      long micros =
          Bytes.bigEndian(bytes, at, length) * Temporals.microsPerUnit(digits) - OLD_ZERO_MICROS;
      add(micros < 0, Temporals.packMicros(Math.abs(micros)), into);
    }
    return at + length;
  }

  private void add(boolean negative, long packed, RowBuilder into) {
    Temporals.printTime(negative ? -packed : packed, digits, TextBuffer.scratch()).addTo(into);
  }
}
