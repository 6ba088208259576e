package dev.laketail.mysql.value;

import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import dev.laketail.mysql.client.Failures;
import dev.laketail.mysql.client.Session;
import dev.laketail.mysql.client.Sql;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The labels in the declaration of an ENUM or SET. Each is quoted with the escapes of SQL, or is a
 * hex literal of its bytes, which are UTF-8 unless the column is binary.
 */
public final class Labels {
  private static final int NO_SUCH_COLUMN = 1054;

  private Labels() {}

  /**
   * Returns a column's type with its true labels. The catalog is utf8mb3 and shows a question mark
   * for any other character, so the server is asked about each label that has one.
   */
  public static ColumnType restored(
      Session session, TableName table, String column, ColumnType shown) {
    Declaration type = Declaration.of(shown);
    if (!areInDoubt(type)) {
      return shown;
    }
    List<String> literals = literals(type);
    List<Integer> places =
        IntStream.range(0, literals.size())
            .filter(i -> literals.get(i).contains("?"))
            .boxed()
            .toList();
    List<String> numbers =
        places.stream().map(i -> (type.is("set") ? "1 << " : "1 + ") + i).toList();
    String hex =
        type.charset().equals(CharacterSets.BINARY)
            ? "HEX(CONCAT(label))"
            : "HEX(CONVERT(label USING utf8mb4))";
    try {
      List<String> labels =
          session.server().mariadb()
              ? askMariaDb(session, table, column, numbers, hex)
              : askMySql(session, table, column, numbers, hex);
      for (int i = 0; i < labels.size(); i++) {
        // A server that answers with nothing, or with the number's digits, leaves the doubt.
        if (!labels.get(i).matches("(3\\d)*+")) {
          literals.set(places.get(i), "x'" + labels.get(i) + "'");
        }
      }
    } catch (LaketailException e) {
      // The doubt stays, and whoever relies on the labels holds the table first.
      if (!Failures.isOutOfReach(e)
          && !Failures.isLockTimeout(e)
          && Failures.code(e) != NO_SUCH_COLUMN) {
        throw e;
      }
    }
    return new ColumnType(type.name() + "(" + String.join(",", literals) + ")", shown.charset());
  }

  static List<byte[]> of(Declaration type) {
    return literals(type).stream().map(Labels::parse).toList();
  }

  static boolean areInDoubt(Declaration type) {
    return type.family() == Family.LABELS
        && type.arguments().contains("?")
        && (type.charset().equals(CharacterSets.BINARY)
            || CharacterSets.maxCharacterBytes(type.charset()) == 4);
  }

  /**
   * A recursive query stores its rows in the types of its first part, so a number becomes the
   * column's label. That part keeps an ENUM or SET only if a NULL comes before it.
   */
  private static List<String> askMySql(
      Session session, TableName table, String column, List<String> numbers, String hex) {
    String asked =
        IntStream.range(0, numbers.size())
            .mapToObj(i -> "SELECT " + i + " AS place, " + numbers.get(i) + " AS number")
            .collect(Collectors.joining(" UNION ALL "));
    String sql =
        """
        WITH RECURSIVE labels (label, place) AS (
          SELECT NULL, -1 UNION ALL SELECT %s, 65535 FROM %s WHERE FALSE
          UNION ALL SELECT asked.number, asked.place FROM labels, (%s) AS asked WHERE labels.place < 0)
        SELECT %s FROM labels WHERE place >= 0 ORDER BY place"""
            .formatted(Sql.name(column), Sql.name(table), asked, hex);
    return session.query(sql).stream().map(row -> row.text(0)).toList();
  }

  /** A variable of the column's own type turns a number into its label. */
  private static List<String> askMariaDb(
      Session session, TableName table, String column, List<String> numbers, String hex) {
    String steps =
        numbers.stream()
            .map(
                number ->
                    "SET label = " + number + ", @labels = CONCAT_WS(',', @labels, " + hex + ");")
            .collect(Collectors.joining(" "));
    session.execute(
        "BEGIN NOT ATOMIC DECLARE label TYPE OF %s.%s; SET @labels = NULL; %s END"
            .formatted(Sql.name(table), Sql.name(column), steps));
    return List.of(session.query("SELECT @labels").get(0).text(0).split(",", -1));
  }

  private static List<String> literals(Declaration type) {
    List<String> literals = new ArrayList<>();
    String list = type.arguments();
    boolean quoted = false;
    int start = 0;
    for (int at = 0; at <= list.length(); at++) {
      if (at == list.length() || (list.charAt(at) == ',' && !quoted)) {
        literals.add(list.substring(start, at));
        start = at + 1;
      } else if (list.charAt(at) == '\'') {
        quoted = !quoted;
      }
    }
    return literals;
  }

  private static byte[] parse(String literal) {
    int end = literal.length() - 1;
    if (literal.startsWith("x")) {
      return HexFormat.of().parseHex(literal, 2, end);
    }
    StringBuilder label = new StringBuilder();
    int at = 1;
    while (at < end) {
      char next = literal.charAt(at++);
      label.append(next == '\'' || next == '\\' ? unescape(literal.charAt(at++)) : next);
    }
    return label.toString().getBytes(StandardCharsets.UTF_8);
  }

  private static char unescape(char escaped) {
    return switch (escaped) {
      case '0' -> '\0';
      case 'n' -> '\n';
      case 'r' -> '\r';
      default -> escaped;
    };
  }
}
