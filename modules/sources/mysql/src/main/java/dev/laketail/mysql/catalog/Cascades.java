package dev.laketail.mysql.catalog;

import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import dev.laketail.mysql.catalog.ForeignKey.Action;
import dev.laketail.mysql.client.Failures;
import dev.laketail.mysql.client.Session;
import dev.laketail.mysql.client.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows foreign keys upwards, to the logged changes that can cause unlogged ones. */
final class Cascades {
  private final Session session;
  private final Map<TableName, Table> tables;
  private final Map<TableName, List<ForeignKey>> keys = new HashMap<>();
  private final Set<TableName> hidden = new HashSet<>();
  private @Nullable Boolean logged;

  /** Deletes from a table, and updates of some of its columns. */
  private record Changes(TableName table, boolean deletes, List<String> columns) {}

  Cascades(Session session, Map<TableName, Table> known) {
    this.session = session;
    this.tables = new HashMap<>(known);
    readKeys(known.keySet());
  }

  Table addTo(Table table) {
    return new Table(
        table.name(),
        table.engine(),
        table.readable() && !hidden.contains(table.name()),
        table.rows(),
        table.bytes(),
        table.signature().withCascades(of(table.name())));
  }

  private List<Cascade> of(TableName table) {
    Set<Changes> causes = new LinkedHashSet<>();
    addCauses(new Changes(table, true, columnsOf(table)), causes);
    return causes.isEmpty() || areLogged()
        ? List.of()
        : causes.stream().map(this::numbered).toList();
  }

  private void addCauses(Changes changes, Set<Changes> causes) {
    for (ForeignKey key : keys.getOrDefault(changes.table(), List.of())) {
      boolean watched = !Collections.disjoint(key.columns(), changes.columns());
      boolean byDelete =
          key.onDelete() == Action.CASCADE
              ? changes.deletes()
              : key.onDelete() == Action.SET && watched;
      boolean byUpdate = key.onUpdate() != Action.NOTHING && watched;
      Changes cause = new Changes(key.parent(), byDelete, byUpdate ? key.referenced() : List.of());
      if ((byDelete || byUpdate) && causes.add(cause)) {
        if (!keys.containsKey(key.parent())) {
          tables.putAll(Catalog.readWithoutCascades(session, List.of(key.parent())));
          readKeys(Set.of(key.parent()));
        }
        addCauses(cause, causes);
      }
    }
  }

  private Cascade numbered(Changes cause) {
    Table parent = tables.get(cause.table());
    List<String> names = parent != null && parent.readable() ? columnsOf(cause.table()) : List.of();
    List<Integer> numbers = new ArrayList<>();
    cause
        .columns()
        .forEach(
            name -> numbers.add(names.contains(name) ? names.indexOf(name) : Cascade.ANY_COLUMN));
    // A system-versioned table logs a delete as an update of the row's end.
    if (cause.deletes() && parent != null && parent.signature().rowEnd() >= 0) {
      numbers.add(parent.signature().rowEnd());
    }
    return new Cascade(cause.table(), cause.deletes(), numbers);
  }

  private List<String> columnsOf(TableName table) {
    return Objects.requireNonNull(tables.get(table)).signature().columnNames().stream()
        .map(name -> name.toLowerCase(Locale.ROOT))
        .toList();
  }

  private void readKeys(Set<TableName> names) {
    Set<TableName> children =
        Catalog.rowsOf(
                session, "key_column_usage", "1", "AND referenced_table_name IS NOT NULL", names)
            .keySet();
    for (TableName name : names) {
      keys.put(name, children.contains(name) ? keysOf(name) : List.of());
    }
  }

  private List<ForeignKey> keysOf(TableName table) {
    try {
      String definition = session.query("SHOW CREATE TABLE " + Sql.name(table)).get(0).text(1);
      return ForeignKey.parseAll(definition, table.schema());
    } catch (LaketailException e) {
      if (!Failures.isOutOfReach(e)) {
        throw e;
      }
      hidden.add(table);
      return List.of();
    }
  }

  /** From 9.6 on, MySQL cascades above the engine, unless it is told not to. */
  private boolean areLogged() {
    if (logged == null) {
      logged =
          session.query("SHOW GLOBAL VARIABLES LIKE 'innodb_native_foreign_keys'").stream()
              .anyMatch(row -> row.text(1).equals("OFF"));
    }
    return logged;
  }
}
