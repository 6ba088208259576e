package dev.laketail.mysql.value;

import dev.laketail.mysql.client.Sessions;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The character sets of one server. Thread-safe. */
final class CharacterSets {
  static final String BINARY = "binary";

  private static final Set<String> ONE_BYTE =
      Set.of(
          ("armscii8 ascii binary cp1250 cp1251 cp1256 cp1257 cp850 cp852 cp866 dec8 geostd8 greek"
                  + " hebrew hp8 keybcs2 koi8r koi8u latin1 latin2 latin5 latin7 macce macroman"
                  + " swe7 tis620")
              .split(" "));

  private final Sessions sessions;
  private final Map<String, Encoding> learned = new ConcurrentHashMap<>();

  CharacterSets(Sessions sessions) {
    this.sessions = sessions;
  }

  static boolean isKnown(String name) {
    return maxCharacterBytes(name) > 0;
  }

  /** Returns the size of the longest character, or 0 for an unknown character set. */
  static int maxCharacterBytes(String name) {
    return switch (name) {
      case "big5", "cp932", "euckr", "gb2312", "gbk", "sjis", "ucs2" -> 2;
      case "eucjpms", "ujis", "utf8mb3" -> 3;
      case "gb18030", "utf16", "utf16le", "utf32", "utf8mb4" -> 4;
      default -> ONE_BYTE.contains(name) ? 1 : 0;
    };
  }

  Encoding encoding(String name) {
    return switch (name) {
      case "utf8mb3", "utf8mb4" -> UnicodeEncodings.UTF8;
      case "ucs2" -> UnicodeEncodings.UCS2;
      case "utf16" -> UnicodeEncodings.UTF16;
      case "utf16le" -> UnicodeEncodings.UTF16LE;
      case "utf32" -> UnicodeEncodings.UTF32;
      default -> learn(name);
    };
  }

  /** No lock is held while waiting for a session, so two threads may both ask. */
  private Encoding learn(String name) {
    Encoding encoding = learned.get(name);
    if (encoding == null) {
      encoding = sessions.call(session -> new LearnedEncoding(session, name));
      learned.put(name, encoding);
    }
    return encoding;
  }
}
