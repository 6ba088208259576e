package dev.laketail.mysql.statement;

import dev.laketail.core.TableName;
import dev.laketail.mysql.statement.Effect.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * A statement as the server logged it. Its text may hold a password, and is never shown or kept.
 *
 * @param database the session's default database, or empty
 * @param usesTemporaryTable whether a name in it may stand for one of the session's own tables
 */
public record Statement(String sql, String database, long sqlMode, boolean usesTemporaryTable) {
  private static final long STRICT_MODES = 3 << 21;
  private static final String AS_STATEMENT =
      "A session logged a write as a statement (binlog_format), so the binlog lacks its rows.";

  public Words words() {
    Words words = new Words(sql, sqlMode);
    if (words.take("SET") && words.take("STATEMENT")) {
      words.skipTo("FOR");
      words.next();
      return words;
    }
    return new Words(sql, sqlMode);
  }

  public List<Effect> effects() {
    Words words = words();
    if (words.take("WITH")) {
      words.skipTo("UPDATE", "DELETE", "SELECT");
    }
    return switch (words.next().toUpperCase(Locale.ROOT)) {
      case "TRUNCATE" -> truncate(words);
      case "ALTER" -> Alteration.effects(words, database, (sqlMode & STRICT_MODES) != 0);
      case "CREATE" -> create(words);
      case "DROP" -> drop(words);
      case "RENAME" ->
          words.take("TABLE", "TABLES")
              ? replaced(words, "It was renamed, or another table took its name.")
              : List.of();
      case "INSERT", "REPLACE" -> insert(words);
      case "LOAD" -> load(words);
      case "UPDATE" -> written(words, "SET");
      case "DELETE" -> written(words, "WHERE");
      // This is how the server logs a call of a stored function that writes.
      case "SELECT", "DO" -> List.of(wroteAnywhere(words.table(database)));
      default -> List.of();
    };
  }

  @Override
  public String toString() {
    return "a statement";
  }

  private List<Effect> truncate(Words words) {
    words.take("TABLE");
    return List.of(
        new Effect(
            usesTemporaryTable ? Kind.WRITTEN : Kind.TRUNCATED,
            words.table(database),
            "A session truncated it, or a temporary table of the same name."));
  }

  private List<Effect> create(Words words) {
    boolean replaces = words.take("OR") && words.take("REPLACE");
    if (replaces && words.take("DATABASE", "SCHEMA")) {
      return droppedDatabase(words);
    }
    // With IF NOT EXISTS it is logged even when it does nothing.
    return words.take("TABLE") && !words.is("IF")
        ? List.of(new Effect(Kind.REPLACED, words.table(database), "It was created anew."))
        : List.of();
  }

  private List<Effect> drop(Words words) {
    if (words.take("DATABASE", "SCHEMA")) {
      return droppedDatabase(words);
    }
    return words.take("TABLE", "TABLES") ? replaced(words, "It was dropped.") : List.of();
  }

  private static List<Effect> droppedDatabase(Words words) {
    words.skip("IF", "EXISTS");
    return List.of(
        new Effect(Kind.REPLACED, new TableName(words.next(), ""), "Its database was dropped."));
  }

  private List<Effect> replaced(Words words, String reason) {
    List<Effect> effects = new ArrayList<>();
    do {
      words.skip("IF", "EXISTS");
      effects.add(new Effect(Kind.REPLACED, words.table(database), reason));
      words.skipTo(",", "TO");
    } while (words.take(",", "TO"));
    return effects;
  }

  private List<Effect> insert(Words words) {
    words.skip("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "IGNORE", "INTO");
    return List.of(wrote(words.table(database)));
  }

  private List<Effect> load(Words words) {
    words.skipTo("TABLE");
    return words.take("TABLE") ? List.of(wrote(words.table(database))) : List.of();
  }

  /** Takes every table that is named before the conditions, whether it is written or only read. */
  private List<Effect> written(Words words, String end) {
    List<Effect> effects = new ArrayList<>();
    words.skip("LOW_PRIORITY", "QUICK", "IGNORE");
    boolean startsTable = true;
    while (!words.isOutside(end, "ORDER", "RETURNING")) {
      if (words.take("USING")) {
        startsTable = !words.is("(");

      } else if (words.take(",", "FROM", "JOIN", "STRAIGHT_JOIN")) {
        startsTable = true;
      } else if (startsTable && words.isName()) {
        effects.add(wrote(words.table(database)));
        startsTable = false;
      } else {
        words.next();
      }
    }
    return effects;
  }

  private static Effect wrote(TableName table) {
    return new Effect(Kind.WRITTEN, table, AS_STATEMENT);
  }

  private static Effect wroteAnywhere(TableName function) {
    return wrote(new TableName(function.schema(), ""));
  }
}
