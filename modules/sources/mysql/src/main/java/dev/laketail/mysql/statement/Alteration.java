package dev.laketail.mysql.statement;

import dev.laketail.core.TableName;
import dev.laketail.mysql.statement.Effect.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Reads ALTER TABLE by the first words of each clause. Indexes and options have no effect. */
final class Alteration {
  private static final String[] NOT_COLUMNS = {
    "INDEX", "KEY", "UNIQUE", "FULLTEXT", "SPATIAL", "CHECK", "CONSTRAINT", "FOREIGN", "PARTITION"
  };
  private static final String COLUMNS_CHANGED = "ALTER TABLE changed its columns.";
  private static final String ROWS_MOVED =
      "A partition or tablespace of it was dropped, emptied or exchanged.";

  private final Words words;
  private final String database;
  private final TableName table;
  private final Kind redefined;
  private final List<Effect> effects = new ArrayList<>();

  private Alteration(Words words, String database, boolean strict) {
    this.words = words;
    this.database = database;
    this.table = words.table(database);
    this.redefined = strict ? Kind.REDEFINED : Kind.LENIENTLY_REDEFINED;
  }

  static List<Effect> effects(Words words, String database, boolean strict) {
    words.skip("ONLINE");
    boolean dropsDuplicates = words.take("IGNORE");
    words.skip("ONLINE");
    if (!words.take("TABLE")) {
      return List.of();
    }
    words.skip("IF", "EXISTS");
    Alteration alteration = new Alteration(words, database, strict);
    if (dropsDuplicates) {
      alteration.add(Kind.REWRITTEN, "ALTER IGNORE TABLE may have removed or changed rows.");
    }
    if (words.take("WAIT")) {
      words.next();
    }
    words.skip("NOWAIT");
    do {
      alteration.readClause();
      words.skipTo(",");
    } while (words.take(","));
    return alteration.effects;
  }

  private void readClause() {
    switch (words.next().toUpperCase(Locale.ROOT)) {
      case "ADD" -> added();
      case "DROP" -> dropped();
      case "MODIFY" -> add(redefined, COLUMNS_CHANGED);
      case "CHANGE" -> changed();
      case "RENAME" -> renamed();
      case "CONVERT" -> converted();
      case "EXCHANGE" -> exchanged();
      case "TRUNCATE", "DISCARD", "IMPORT" -> add(Kind.REWRITTEN, ROWS_MOVED);
      case "REORGANIZE" -> {
        // New lists of values need not cover the old ones, as new ranges must.
        words.skipTo("INTO");
        if (clauseHas("IN")) {
          add(Kind.REWRITTEN, ROWS_MOVED);
        }
      }
      default -> {}
    }
  }

  private void added() {
    if (!words.is(NOT_COLUMNS)) {
      add(redefined, COLUMNS_CHANGED);
    } else if (clauseHas("PRIMARY", "CASCADE", "SET")) {
      add(redefined, "ALTER TABLE gave it a primary key or a cascading foreign key.");
    }
  }

  private void dropped() {
    if (words.is("PARTITION")) {
      add(Kind.REWRITTEN, ROWS_MOVED);
    } else if (words.is("PRIMARY")) {
      add(redefined, "Its primary key has changed.");
    } else if (!words.is(NOT_COLUMNS)) {
      add(Kind.REWRITTEN, "One of its columns was dropped.");
    }
  }

  private void changed() {
    words.skip("COLUMN", "IF", "EXISTS");
    if (words.next().equals(words.next())) {
      add(redefined, COLUMNS_CHANGED);
    } else {
      add(Kind.REPLACED, "One of its columns was renamed.");
    }
  }

  private void renamed() {
    if (words.is("COLUMN")) {
      add(Kind.REPLACED, "One of its columns was renamed.");
    } else if (!words.is("INDEX", "KEY")) {
      words.take("TO", "AS", "=");
      add(Kind.REPLACED, "It was renamed.");
      effects.add(new Effect(Kind.REPLACED, words.table(database), "Another table took its name."));
    }
  }

  private void converted() {
    if (words.is("TO")) {
      add(redefined, "ALTER TABLE changed its character set.");
    } else {
      exchanged();
    }
  }

  private void exchanged() {
    add(Kind.REWRITTEN, ROWS_MOVED);
    words.skipTo("TABLE");
    if (words.take("TABLE")) {
      effects.add(
          new Effect(Kind.REWRITTEN, words.table(database), "It was exchanged with a partition."));
    }
  }

  private boolean clauseHas(String... keywords) {
    while (!words.isOutside(",") && !words.is(keywords)) {
      words.next();
    }
    return words.is(keywords);
  }

  private void add(Kind kind, String reason) {
    effects.add(new Effect(kind, table, reason));
  }
}
