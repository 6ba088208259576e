package dev.laketail.mysql.value;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.ValueType;

/**
 * MariaDB's UUID, INET4 and INET6. A result has their text. The log has their bytes, in the order
 * of the text and without the zeros at the end.
 */
final class IdentifierCodec extends StringCodec {
  private static final int GROUPS = 8;

  private final boolean isUuid;
  private final int length;

  IdentifierCodec(Declaration type) {
    isUuid = type.is("uuid");
    length = type.is("inet4") ? 4 : 16;
  }

  @Override
  public ValueType type() {
    return ValueType.STRING;
  }

  @Override
  public String literal(byte[] row, int cell) {
    return "'" + Cells.stringValue(row, cell) + "'";
  }

  @Override
  boolean isLoggedAs(LoggedType logged) {
    return logged.realCode() == LoggedType.STRING && logged.stringBytes() == length;
  }

  @Override
  void add(byte[] bytes, int start, int end, RowBuilder into) {
    into.addBytes(bytes, start, end - start);
  }

  @Override
  void addLogged(byte[] bytes, int start, int end, RowBuilder into) {
    long high = padded(bytes, start, end);
    long low = padded(bytes, start + Long.BYTES, end);
    TextBuffer text = TextBuffer.scratch();
    if (isUuid) {
      for (int i = 0; i < GROUPS; i++) {
        text.append(i >= 2 && i <= 5 ? "-" : "").appendHex(group(high, low, i), 4);
      }
    } else if (length == 4) {
      printInet4(high >>> 32, text);
    } else {
      printInet6(high, low, text);
    }
    text.addTo(into);
  }

  private static long padded(byte[] bytes, int at, int end) {
    int present = Math.max(0, Math.min(Long.BYTES, end - at));
    return Bytes.bigEndian(bytes, at, present) << (8 * (Long.BYTES - present));
  }

  private static int group(long high, long low, int index) {
    return (int) ((index < 4 ? high : low) >> (16 * (3 - index % 4))) & 0xffff;
  }

  private static void printInet4(long address, TextBuffer text) {
    for (int shift = 24; shift >= 0; shift -= 8) {
      text.appendDigits(address >> shift & 0xff, 1).append(shift > 0 ? "." : "");
    }
  }

  /** The server shortens the first of the longest runs of zeros, even a run of one. */
  private static void printInet6(long high, long low, TextBuffer text) {
    int gapStart = -1;
    int gapLength = 0;
    int run = 0;
    for (int i = 0; i < GROUPS; i++) {
      run = group(high, low, i) == 0 ? run + 1 : 0;
      if (run > gapLength) {
        gapLength = run;
        gapStart = i + 1 - run;
      }
    }
    boolean mapped = gapLength == 5 && group(high, low, 5) == 0xffff;
    if (gapStart == 0 && (gapLength == 6 || mapped)) {
      printInet4(low, text.append(mapped ? "::ffff:" : "::"));
      return;
    }
    for (int i = 0; i < GROUPS; i++) {
      if (i == gapStart) {
        text.append(i == 0 ? "::" : ":");
      } else if (i < gapStart || i >= gapStart + gapLength) {
        int group = group(high, low, i);
        int digits = Math.max(1, (35 - Integer.numberOfLeadingZeros(group)) / 4);
        text.appendHex(group, digits).append(i < GROUPS - 1 ? ":" : "");
      }
    }
  }
}
