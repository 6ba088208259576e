package dev.laketail.mysql.value;

import dev.laketail.core.Utf8;
import dev.laketail.mysql.client.Row;
import dev.laketail.mysql.client.Session;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A character set outside Unicode. Java's tables differ from the server's, and the servers' from
 * each other, so the server is asked what it makes of every sequence of bytes.
 */
final class LearnedEncoding extends Encoding {
  private static final int ABSENT = -1;

  /** The first of the three bytes of a Japanese EUC character. */
  private static final int EUC_PREFIX = 0x8f;

  /** Where the sequences of three and four bytes start in the table, after the shorter ones. */
  private static final int TRIPLES = 0x10000;

  private static final int QUADS = 0x20000;

  /** GB 18030's characters of four bytes, counted from 0: the first are irregular. */
  private static final int IRREGULAR_QUADS = 4 * 12_600;

  /** From this one on, they run in step with the supplementary planes. */
  private static final int SUPPLEMENTARY_QUAD = 15 * 12_600;

  private final int maxBytes;
  private final int[] codePoints;
  private final boolean keepsAscii;

  LearnedEncoding(Session session, String name) {
    maxBytes = CharacterSets.maxCharacterBytes(name);
    codePoints = new int[maxBytes == 1 ? 256 : QUADS + IRREGULAR_QUADS];
    Arrays.fill(codePoints, ABSENT);
    learn(session, name, 0, 0xff);
    if (maxBytes > 1) {
      learn(session, name, 0x81, 0xfe, 0x40, 0xfe);
    }
    if (maxBytes == 3) {
      learn(session, name, EUC_PREFIX, EUC_PREFIX, 0xa1, 0xfe, 0xa1, 0xfe);
    }
    if (maxBytes == 4) {
      learn(session, name, 0x81, 0x84, '0', '9', 0x81, 0xfe, '0', '9');
    }
    keepsAscii = IntStream.range(0, 0x80).allMatch(ascii -> codePoints[ascii] == ascii);
  }

  @Override
  int unchangedEnd(byte[] bytes, int start, int end) {
    return keepsAscii ? Utf8.asciiEnd(bytes, start, end) : start;
  }

  @Override
  long next(byte[] bytes, int at, int end) {
    for (int length = 1; length <= maxBytes && length <= end - at; length++) {
      int slot = slot(bytes, at, length);
      int codePoint =
          slot == ABSENT
              ? ABSENT
              : slot < codePoints.length ? codePoints[slot] : regular(slot - QUADS);
      if (codePoint != ABSENT) {
        return character(codePoint, length);
      }
    }
    return character(UNKNOWN, 1);
  }

  /**
   * Asks about every sequence whose bytes lie in the given ranges, each as its lowest and highest.
   */
  private void learn(Session session, String name, int... ranges) {
    List<String> columns = new ArrayList<>();
    List<String> tables = new ArrayList<>();
    for (int i = 0; i < ranges.length; i += 2) {
      String column = "b" + i;
      columns.add(column);
      tables.add(
          IntStream.rangeClosed(ranges[i], ranges[i + 1])
              .mapToObj(value -> "SELECT " + value + " AS " + column)
              .collect(Collectors.joining(" UNION ALL ", "(", ") AS t" + i)));
    }
    String stored = "CONVERT(CHAR(%s) USING %s)".formatted(String.join(", ", columns), name);
    String unicode = "CONVERT(" + stored + " USING utf32)";
    String sql =
        "SELECT CHAR(%s), %s, %s, CONVERT(%s USING %s) FROM %s"
            .formatted(
                String.join(", ", columns),
                stored,
                unicode,
                unicode,
                name,
                String.join(", ", tables));
    for (Row row : session.query(sql)) {
      byte[] sequence = row.bytes(0);
      if (row.textOrNull(1) != null
          && Arrays.equals(row.bytes(1), sequence)
          && row.bytes(2).length == 4) {
        int codePoint = (int) Bytes.bigEndian(row.bytes(2), 0, 4);
        codePoints[slot(sequence, 0, sequence.length)] =
            Arrays.equals(row.bytes(3), sequence) ? codePoint : codePoint | INEXACT;
      }
    }
  }

  private static int slot(byte[] bytes, int at, int length) {
    int first = bytes[at] & 0xff;
    return switch (length) {
      case 1 -> first;
      case 2 -> first < 0x80 ? ABSENT : (int) Bytes.bigEndian(bytes, at, 2);
      case 3 -> first == EUC_PREFIX ? TRIPLES + (int) Bytes.bigEndian(bytes, at + 1, 2) : ABSENT;
      default -> {
        int high = pair(bytes, at);
        int low = pair(bytes, at + 2);
        yield high == ABSENT || low == ABSENT ? ABSENT : QUADS + high * 1260 + low;
      }
    };
  }

  /** Numbers one half of a character of four bytes, which is a high byte and then a digit. */
  private static int pair(byte[] bytes, int at) {
    int high = (bytes[at] & 0xff) - 0x81;
    int digit = bytes[at + 1] - '0';
    return high < 0 || high >= 126 || digit < 0 || digit > 9 ? ABSENT : high * 10 + digit;
  }

  private static int regular(int quad) {
    int codePoint = Character.MIN_SUPPLEMENTARY_CODE_POINT + quad - SUPPLEMENTARY_QUAD;
    return Character.isSupplementaryCodePoint(codePoint) ? codePoint : UNKNOWN;
  }
}
