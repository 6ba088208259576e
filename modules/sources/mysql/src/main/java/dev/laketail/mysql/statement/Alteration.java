package dev.laketail.mysql.statement;

import dev.laketail.core.TableName;
import dev.laketail.mysql.statement.Alter.Clause;
import dev.laketail.mysql.statement.Alter.Trait;
import dev.laketail.mysql.statement.Effect.Kind;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the clauses of ALTER TABLE, and the list of CREATE TABLE. Options have no effect. */
final class Alteration {
  private static final String[] CONSTRAINTS = {"PRIMARY", "UNIQUE", "FOREIGN", "CHECK"};
  private static final String[] INDEXES = {"INDEX", "KEY", "FULLTEXT", "SPATIAL", "PARTITION"};
  private static final String ROWS_MOVED =
      "A partition or tablespace of it was dropped, emptied or exchanged.";

  private final Words words;
  private final String database;
  private final TableName table;
  private final List<Clause> clauses = new ArrayList<>();
  private final List<String> primaryKey = new ArrayList<>();
  private final List<String> defaulted = new ArrayList<>();
  private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
  private final List<Effect> effects = new ArrayList<>();
  private @Nullable TableName newName;
  private boolean dropsForeignKey;

  /** Starts at the table's name. */
  Alteration(Words words, String database) {
    this.words = words;
    this.database = database;
    this.table = words.table(database);
  }

  static Effect ofKeys(TableName table, Trait... traits) {
    return altered(table, new Alter(List.of(), List.of(), List.of(), Set.of(traits)));
  }

  TableName table() {
    return table;
  }

  /** Reads the clauses of ALTER TABLE. */
  List<Effect> effects(boolean strict) {
    if (words.take("WAIT")) {
      words.next();
    }
    words.skip("NOWAIT");
    do {
      readClause();
      words.skipTo(",", "PARTITION");
    } while (words.take(","));
    if (!clauses.isEmpty() || !traits.isEmpty() || dropsForeignKey) {
      if (!strict) {
        traits.add(Trait.LENIENT);
      }
      effects.add(0, altered(table, alter()));
    }
    if (newName != null && !newName.equals(table)) {
      effects.add(Effect.arrivedFrom(table, newName));
      effects.add(Effect.renamedAway(table));
    }
    return effects;
  }

  /** Reads columns and keys, after the parenthesis that opens their list. */
  Alter list(boolean optional) {
    do {
      element(optional);
      skipElement();
    } while (words.take(","));
    words.take(")");
    return alter();
  }

  private static Effect altered(TableName table, Alter alter) {
    return new Effect(Kind.ALTERED, table, "ALTER TABLE changed it.", alter, null);
  }

  private Alter alter() {
    return new Alter(clauses, primaryKey, defaulted, traits);
  }

  private void readClause() {
    String verb = words.keyword();
    words.pass();
    switch (verb) {
      case "ADD" -> added();
      case "DROP" -> dropped();
      case "MODIFY", "CHANGE" -> {
        words.take("COLUMN");
        boolean optional = isOptional();
        String from = column();
        define(from, verb.equals("CHANGE") ? column() : from, optional);
      }
      case "RENAME" -> renamed();
      case "ALTER" -> {
        words.take("COLUMN");
        isOptional();
        defaulted.add(column());
      }
      case "CONVERT" -> converted();
      case "EXCHANGE" -> movedRows(Kind.REWRITTEN);
      case "TRUNCATE", "DISCARD", "IMPORT" -> add(Kind.REWRITTEN, ROWS_MOVED);
      case "REORGANIZE" -> {
        // New lists of values need not cover the old ones, as new ranges must.
        words.skipTo("INTO");
        if (restHas("IN")) {
          add(Kind.REWRITTEN, ROWS_MOVED);
        }
      }
      case "ENGINE" -> {
        words.take("=");
        if (words.is("BLACKHOLE", "MEMORY", "HEAP")) {
          add(Kind.REWRITTEN, "It was given an engine that does not keep its rows.");
        }
      }
      // The commas that follow are those of a list of columns.
      case "ORDER" -> words.skipTo("PARTITION");
      default -> {}
    }
  }

  private void added() {
    words.take("COLUMN");
    boolean optional = isOptional();
    if (words.take("(")) {
      list(optional);
    } else {
      element(optional);
    }
  }

  private void element(boolean optional) {
    if (words.take("CONSTRAINT")) {
      isOptional();
      if (!words.is(CONSTRAINTS)) {
        words.next();
      }
    }
    if (words.take("PRIMARY")) {
      primaryKey();
    } else if (words.is("UNIQUE")) {
      traits.add(Trait.ADDS_UNIQUE_KEY);
    } else if (words.is("FOREIGN")) {
      if (skipElement()) {
        traits.add(Trait.ADDS_CASCADE);
      }
    } else if (!words.is(CONSTRAINTS) && !words.is(INDEXES)) {
      String name = columnUnlessFeature();
      if (name != null) {
        define(null, name, optional);
      }
    }
  }

  private void primaryKey() {
    traits.add(Trait.ADDS_UNIQUE_KEY);
    while (!words.atEnd() && !words.take("(")) {
      words.next();
    }
    do {
      primaryKey.add(words.next());
      skipElement();
    } while (words.take(","));
    words.take(")");
  }

  private void define(@Nullable String from, String to, boolean optional) {
    Declared declared = Declared.read(words);
    clauses.add(new Clause(from, to, declared, optional));
    if (declared.primary()) {
      primaryKey.add(to);
    }
    if (declared.primary() || declared.unique()) {
      traits.add(Trait.ADDS_UNIQUE_KEY);
    }
    if (declared.cascades()) {
      traits.add(Trait.ADDS_CASCADE);
    }
  }

  private void dropped() {
    if (words.is("PARTITION")) {
      add(Kind.REWRITTEN, ROWS_MOVED);
    } else if (words.is("PRIMARY")) {
      traits.add(Trait.DROPS_PRIMARY_KEY);
    } else if (words.take("INDEX", "KEY", "CONSTRAINT")) {
      isOptional();
      traits.add(dropOf(words.next()));
    } else if (words.is("FOREIGN")) {
      dropsForeignKey = true;
    } else if (!words.is("CHECK")) {
      words.take("COLUMN");
      boolean optional = isOptional();
      String name = columnUnlessFeature();
      if (name != null) {
        clauses.add(new Clause(name, null, null, optional));
      }
    }
  }

  static Trait dropOf(String index) {
    return index.equalsIgnoreCase("PRIMARY") ? Trait.DROPS_PRIMARY_KEY : Trait.DROPS_KEY;
  }

  private void renamed() {
    if (words.take("COLUMN")) {
      boolean optional = isOptional();
      String from = column();
      words.take("TO");
      clauses.add(new Clause(from, column(), null, optional));
    } else if (!words.is("INDEX", "KEY")) {
      words.take("TO", "AS", "=");
      newName = words.table(database);
    }
  }

  private void converted() {
    if (words.is("TO")) {
      traits.add(Trait.CONVERTS_TEXT);
    } else {
      movedRows(words.is("TABLE") ? Kind.GONE : Kind.REWRITTEN);
    }
  }

  private void movedRows(Kind ofOther) {
    add(Kind.REWRITTEN, ROWS_MOVED);
    words.skipTo("TABLE");
    if (words.take("TABLE")) {
      effects.add(
          new Effect(ofOther, words.table(database), "Its rows became those of a partition."));
    }
  }

  /** The words that start MariaDB's periods, versioning and vector indexes can name columns too. */
  private @Nullable String columnUnlessFeature() {
    String keyword = words.keyword();
    String name = column();
    if (keyword.equals("SYSTEM") && words.is("VERSIONING")) {
      add(Kind.OBSCURED, "Its system versioning has changed.");
      return null;
    }
    boolean feature =
        (keyword.equals("PERIOD") && words.is("FOR", "IF"))
            || (keyword.equals("VECTOR") && words.is("INDEX", "KEY", "("));
    return feature ? null : name;
  }

  /** MariaDB lets a column's name follow its table's. */
  private String column() {
    words.take(".");
    String name = words.next();
    while (words.take(".")) {
      name = words.next();
    }
    return name;
  }

  private boolean isOptional() {
    boolean optional = words.take("IF");
    words.skip("NOT", "EXISTS");
    return optional;
  }

  /** Moves to the end of an element of a list, and tells whether it has a cascading action. */
  private boolean skipElement() {
    boolean cascades = false;
    while (!words.atEnd() && !words.is(",", ")")) {
      cascades |= words.is("CASCADE", "SET");
      words.pass();
    }
    return cascades;
  }

  private boolean restHas(String keyword) {
    while (!words.atEnd() && !words.is(keyword)) {
      words.next();
    }
    return !words.atEnd();
  }

  private void add(Kind kind, String reason) {
    effects.add(new Effect(kind, table, reason));
  }
}
