package dev.laketail.mysql.catalog;

import dev.laketail.core.TableName;
import dev.laketail.mysql.statement.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * A foreign key, read from SHOW CREATE TABLE: MariaDB shows its actions to a reader nowhere else.
 */
record ForeignKey(
    List<String> columns,
    TableName parent,
    List<String> referenced,
    Action onDelete,
    Action onUpdate) {

  /** What happens to the child's row. */
  enum Action {
    NOTHING,
    CASCADE,
    SET
  }

  boolean acts() {
    return onDelete != Action.NOTHING || onUpdate != Action.NOTHING;
  }

  static List<ForeignKey> parseAll(String createTable, String database) {
    List<ForeignKey> keys = new ArrayList<>();
    Words words = new Words(createTable, 0);
    while (!words.atEnd()) {
      if (words.take("FOREIGN") && words.take("KEY")) {
        keys.add(parse(words, database));
      } else {
        words.next();
      }
    }
    return keys;
  }

  private static ForeignKey parse(Words words, String database) {
    List<String> columns = names(words);
    words.take("REFERENCES");
    TableName parent = words.table(database);
    List<String> referenced = names(words);
    Action onDelete = Action.NOTHING;
    Action onUpdate = Action.NOTHING;
    while (words.take("ON")) {
      if (words.take("DELETE")) {
        onDelete = action(words);
      } else if (words.take("UPDATE")) {
        onUpdate = action(words);
      }
    }
    return new ForeignKey(columns, parent, referenced, onDelete, onUpdate);
  }

  private static Action action(Words words) {
    Action action =
        words.is("CASCADE") ? Action.CASCADE : words.is("SET") ? Action.SET : Action.NOTHING;
    words.skip("CASCADE", "SET", "NULL", "DEFAULT", "NO", "ACTION", "RESTRICT");
    return action;
  }

  /** Column names are the same in any case. */
  private static List<String> names(Words words) {
    List<String> names = new ArrayList<>();
    while (words.take("(", ",")) {
      names.add(words.next().toLowerCase(Locale.ROOT));
    }
    words.take(")");
    return names;
  }
}
