package dev.laketail.mysql.statement;

import dev.laketail.core.TableName;
import dev.laketail.mysql.statement.Alter.Trait;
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
      case "ALTER" -> alter(words);
      case "CREATE" -> create(words);
      case "DROP" -> drop(words);
      case "RENAME" -> words.take("TABLE", "TABLES") ? rename(words) : List.of();
      case "INSERT", "REPLACE" -> insert(words);
      case "LOAD" -> load(words);
      case "UPDATE" -> written(words, "SET");
      case "DELETE" -> {
        words.skipTo("FROM"); // Any names before that may be aliases.
        yield written(words, "WHERE");
      }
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

  private List<Effect> alter(Words words) {
    words.skip("ONLINE");
    boolean dropsDuplicates = words.take("IGNORE");
    words.skip("ONLINE");
    if (!words.take("TABLE")) {
      return List.of();
    }
    words.skip("IF", "EXISTS");
    Alteration alteration = new Alteration(words, database);
    TableName table = alteration.table();
    List<Effect> effects = alteration.effects((sqlMode & STRICT_MODES) != 0);
    if (dropsDuplicates) {
      effects.add(
          new Effect(
              Kind.REWRITTEN, table, "ALTER IGNORE TABLE may have removed or changed rows."));
    }
    if (usesTemporaryTable && !effects.isEmpty()) {
      effects.add(
          new Effect(
              Kind.OBSCURED,
              table,
              "A session altered it, or a temporary table of the same name."));
    }
    return effects;
  }

  private List<Effect> create(Words words) {
    boolean replaces = words.take("OR") && words.take("REPLACE");
    if (replaces && words.take("DATABASE", "SCHEMA")) {
      return droppedDatabase(words);
    }
    if (words.take("UNIQUE")) {
      return ofIndex(words, Trait.ADDS_UNIQUE_KEY);
    }
    // With IF NOT EXISTS it is logged even when it does nothing.
    return words.take("TABLE") && !words.is("IF") ? List.of(created(words)) : List.of();
  }

  private Effect created(Words words) {
    Alteration definition = new Alteration(words, database);
    boolean listed = words.take("(");
    TableName origin = words.take("LIKE") ? words.table(database) : null;
    Alter columns = listed && origin == null ? definition.list(false) : null;
    // These bring columns that the list does not name.
    words.skipTo("SELECT", "VERSIONING");
    return new Effect(
        Kind.ARRIVED,
        definition.table(),
        "It was created anew.",
        words.atEnd() ? columns : null,
        origin);
  }

  private List<Effect> drop(Words words) {
    if (words.take("DATABASE", "SCHEMA")) {
      return droppedDatabase(words);
    }
    if (words.take("INDEX")) {
      words.skip("IF", "EXISTS");
      return ofIndex(words, Alteration.dropOf(words.next()));
    }
    List<Effect> effects = new ArrayList<>();
    if (words.take("TABLE", "TABLES")) {
      words.skip("IF", "EXISTS");
      do {
        effects.add(new Effect(Kind.GONE, words.table(database), "It was dropped."));
      } while (words.take(","));
    }
    return effects;
  }

  private List<Effect> ofIndex(Words words, Trait trait) {
    words.skipTo("ON");
    return words.take("ON") ? List.of(Alteration.ofKeys(words.table(database), trait)) : List.of();
  }

  private static List<Effect> droppedDatabase(Words words) {
    words.skip("IF", "EXISTS");
    return List.of(
        new Effect(Kind.GONE, new TableName(words.next(), ""), "Its database was dropped."));
  }

  private List<Effect> rename(Words words) {
    List<Effect> effects = new ArrayList<>();
    words.skip("IF", "EXISTS");
    do {
      TableName from = words.table(database);
      words.skipTo("TO");
      words.next();
      effects.add(Effect.arrivedFrom(from, words.table(database)));
      effects.add(Effect.renamedAway(from));
    } while (words.take(","));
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
        if (startsTable) {
          effects.clear(); // What came before may be aliases of the tables that follow.
        }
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
