package dev.laketail.mysql.catalog;

import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Reference;
import dev.laketail.mysql.catalog.ForeignKey.Action;
import dev.laketail.mysql.client.Failures;
import dev.laketail.mysql.client.Session;
import dev.laketail.mysql.client.Sql;
import dev.laketail.mysql.value.ColumnType;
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
import java.util.TreeMap;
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

  /** Returns the keys of known tables that carry a known parent's changes over to them. */
  List<Reference> to(TableName parent, List<TableName> children) {
    Names names = Names.of(session);
    List<Reference> references = new ArrayList<>();
    for (TableName child : children) {
      for (ForeignKey key : keys.getOrDefault(child, List.of())) {
        if (key.acts() && names.fold(key.parent()).equals(names.fold(parent)) && !areLogged()) {
          references.add(
              new Reference(
                  child, spelled(key.columns(), child), spelled(key.referenced(), parent)));
        }
      }
    }
    return references;
  }

  private List<Cascade> of(TableName table) {
    Set<Cascade> cascades = new LinkedHashSet<>();
    Changes all = new Changes(table, true, columnsOf(table));
    for (ForeignKey key : keys.getOrDefault(table, List.of())) {
      Changes direct = causeOf(all, key);
      if (direct != null && !areLogged()) {
        Set<Changes> distant = new LinkedHashSet<>();
        addCauses(direct, distant);
        List<Integer> referenced = numbersOf(key.referenced(), key.parent());
        cascades.add(
            referenced.contains(Cascade.ANY_COLUMN)
                ? cascade(direct, null, List.of(), List.of())
                : cascade(direct, null, spelled(key.columns(), table), referenced));
        distant.forEach(cause -> cascades.add(cascade(cause, key.parent(), List.of(), List.of())));
      }
    }
    return List.copyOf(cascades);
  }

  private void addCauses(Changes changes, Set<Changes> causes) {
    if (!keys.containsKey(changes.table())) {
      tables.putAll(Catalog.readWithoutCascades(session, List.of(changes.table())));
      readKeys(Set.of(changes.table()));
    }
    for (ForeignKey key : keys.getOrDefault(changes.table(), List.of())) {
      Changes cause = causeOf(changes, key);
      if (cause != null && causes.add(cause)) {
        addCauses(cause, causes);
      }
    }
  }

  /** Returns the parent's changes that a key turns into any of these, or null if there are none. */
  private static @Nullable Changes causeOf(Changes changes, ForeignKey key) {
    boolean watched = !Collections.disjoint(key.columns(), changes.columns());
    boolean byDelete =
        key.onDelete() == Action.CASCADE
            ? changes.deletes()
            : key.onDelete() == Action.SET && watched;
    boolean byUpdate = key.onUpdate() != Action.NOTHING && watched;
    return byDelete || byUpdate
        ? new Changes(key.parent(), byDelete, byUpdate ? key.referenced() : List.of())
        : null;
  }

  private Cascade cascade(
      Changes cause, @Nullable TableName through, List<String> columns, List<Integer> referenced) {
    Table ancestor = tables.get(cause.table());
    List<Integer> numbers = new ArrayList<>(numbersOf(cause.columns(), cause.table()));
    // A system-versioned table logs a delete as an update of the row's end.
    if (cause.deletes() && ancestor != null && ancestor.signature().rowEnd() >= 0) {
      numbers.add(ancestor.signature().rowEnd());
    }
    List<Column> all = ancestor == null ? List.of() : ancestor.signature().columns();
    Map<Integer, ColumnType> fractional = new TreeMap<>();
    for (int i = 0; i < all.size(); i++) {
      if (all.get(i).type().declared().matches("(date)?time(stamp)?\\(.*")) {
        fractional.put(i, all.get(i).type());
      }
    }
    return new Cascade(
        cause.table(), cause.deletes(), numbers, through, columns, referenced, fractional);
  }

  private List<Integer> numbersOf(List<String> columns, TableName name) {
    Table table = tables.get(name);
    List<String> names = table != null && table.readable() ? columnsOf(name) : List.of();
    return columns.stream()
        .map(column -> names.contains(column) ? names.indexOf(column) : Cascade.ANY_COLUMN)
        .toList();
  }

  /** Returns columns in the case in which their table has them, or none if it hides one. */
  private List<String> spelled(List<String> columns, TableName name) {
    List<Integer> numbers = numbersOf(columns, name);
    return numbers.contains(Cascade.ANY_COLUMN)
        ? List.of()
        : numbers.stream()
            .map(Objects.requireNonNull(tables.get(name)).signature().columnNames()::get)
            .toList();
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
