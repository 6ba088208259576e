package dev.laketail.mysql.catalog;

import dev.laketail.core.TableName;
import dev.laketail.mysql.client.Session;
import dev.laketail.mysql.statement.Effect;
import java.util.Locale;

/** How a server compares the names of databases and tables. */
public record Names(boolean ignoreCase) {
  public static Names of(Session session) {
    return new Names(session.query("SELECT @@lower_case_table_names").get(0).number(0) != 0);
  }

  public String fold(String name) {
    return ignoreCase ? name.toLowerCase(Locale.ROOT) : name;
  }

  public TableName fold(TableName table) {
    return ignoreCase ? new TableName(fold(table.schema()), fold(table.name())) : table;
  }

  public boolean concerns(Effect effect, TableName table) {
    return effect.isOfDatabase()
        ? fold(effect.table().schema()).equals(fold(table.schema()))
        : fold(effect.table()).equals(fold(table));
  }
}
