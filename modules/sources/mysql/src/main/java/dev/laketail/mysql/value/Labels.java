package dev.laketail.mysql.value;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/**
 * Reads the labels of an ENUM or SET from its declaration. Each is quoted with the escapes of SQL,
 * or is a hex literal of its bytes.
 */
final class Labels {
  private Labels() {}

  /** Returns the labels, which are UTF-8 unless the column is binary. */
  static List<byte[]> of(Declaration type) {
    List<byte[]> labels = new ArrayList<>();
    String list = type.arguments();
    for (int at = 0; at < list.length(); at = end(list, at) + 1) {
      int closingQuote = end(list, at) - 1;
      labels.add(
          list.charAt(at) == 'x'
              ? HexFormat.of().parseHex(list, at + 2, closingQuote)
              : unescape(list, at + 1, closingQuote).getBytes(StandardCharsets.UTF_8));
    }
    return labels;
  }

  /** The catalog is utf8mb3, and shows a question mark for each character that it cannot hold. */
  static boolean areInDoubt(Declaration type) {
    return type.arguments().contains("?")
        && (type.charset().equals(CharacterSets.BINARY)
            || CharacterSets.maxCharacterBytes(type.charset()) == 4);
  }

  /** Returns the offset after the closing quote of the label that starts here. */
  private static int end(String list, int start) {
    int quote = list.indexOf('\'', list.indexOf('\'', start) + 1);
    while (list.startsWith("''", quote)) {
      quote = list.indexOf('\'', quote + 2);
    }
    return quote < 0 ? list.length() : quote + 1;
  }

  private static String unescape(String list, int start, int end) {
    StringBuilder label = new StringBuilder();
    int at = start;
    while (at < end) {
      char next = list.charAt(at++);
      if (next == '\'' || next == '\\') {
        char escaped = list.charAt(at++);
        next =
            switch (escaped) {
              case '0' -> '\0';
              case 'n' -> '\n';
              case 'r' -> '\r';
              default -> escaped;
            };
      }
      label.append(next);
    }
    return label.toString();
  }
}
