package dev.laketail.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laketail.mysql.client.Row;
import dev.laketail.mysql.client.Sessions;
import dev.laketail.mysql.statement.Statement;
import dev.laketail.mysql.value.Codecs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads a statement out of its event, in the character set that its client sent it in. */
final class QueryEvents {
  private static final byte[] BEGIN = "BEGIN".getBytes(UTF_8);
  private static final int LOAD_FIELDS_BYTES = 13;

  private final Sessions sessions;
  private final Codecs codecs;
  private final Map<Integer, String> charsets = new ConcurrentHashMap<>();

  QueryEvents(Sessions sessions, Codecs codecs) {
    this.sessions = sessions;
    this.codecs = codecs;
  }

  /** Spares the commonest statement all the rest. */
  static boolean isBegin(Event event) {
    Bytes body = event.body().skip(8);
    int databaseLength = body.small(1);
    int text = body.skip(2).skip(body.small(2) + databaseLength + 1).at();
    return event.type() == Event.QUERY
        && Arrays.equals(BEGIN, 0, BEGIN.length, event.bytes(), text, event.end());
  }

  /** Returns each possible reading: the server writes some statements itself, always in UTF-8. */
  List<Statement> read(Event event) {
    Bytes body = event.body().skip(8);
    int databaseLength = body.small(1);
    int statusLength = body.skip(2).small(2);
    int statusEnd =
        body.skip(event.type() == Event.EXECUTE_LOAD_QUERY ? LOAD_FIELDS_BYTES : 0).at()
            + statusLength;
    long sqlMode = 0;
    int collation = 0;
    while (body.at() < statusEnd) {
      switch (body.small(1)) {
        case 0, 3 -> body.skip(4);
        case 1 -> sqlMode = body.number(8);
        case 6 -> body.skip(body.small(1));
        case 4 -> {
          collation = body.small(2);
          body.skip(4);
        }
        default -> body.skip(statusEnd - body.at());
      }
    }
    String database = body.name(databaseLength);
    byte[] text =
        event.type() == Event.COMPRESSED_QUERY
            ? event.inflate(body.at())
            : Arrays.copyOfRange(event.bytes(), body.at(), event.end());
    List<Statement> readings = new ArrayList<>();
    for (String sql : decode(text, collation)) {
      readings.add(new Statement(sql, database, sqlMode, event.usesTemporaryTable()));
    }
    return readings;
  }

  private List<String> decode(byte[] text, int collation) {
    String utf8 = new String(text, UTF_8);
    String charset =
        utf8.chars().allMatch(c -> c < 0x80)
            ? "utf8"
            : Objects.requireNonNullElse(charsetOf(collation), "utf8");
    if (charset.startsWith("utf8") || charset.equals("binary")) {
      return List.of(utf8);
    }
    String own = codecs.decode(text, charset);
    return utf8.indexOf('\ufffd') < 0 ? List.of(own, utf8) : List.of(own);
  }

  /** Returns null for MariaDB's newest collations, which are all of Unicode. */
  @Nullable String charsetOf(int collation) {
    return charsets.computeIfAbsent(collation, this::askCharsetOf);
  }

  private @Nullable String askCharsetOf(int collation) {
    String sql =
        "SELECT character_set_name FROM information_schema.collations WHERE id = " + collation;
    List<Row> found = sessions.call(session -> session.query(sql));
    return found.isEmpty() ? null : found.get(0).text(0);
  }
}
