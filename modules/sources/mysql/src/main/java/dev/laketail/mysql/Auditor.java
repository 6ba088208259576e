package dev.laketail.mysql;

import dev.laketail.core.TableName;
import dev.laketail.core.source.Definition;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.Source.Drift;
import dev.laketail.core.source.SourceTable;
import dev.laketail.mysql.binlog.Binlog;
import dev.laketail.mysql.binlog.Place;
import dev.laketail.mysql.catalog.Cascade;
import dev.laketail.mysql.catalog.Catalog;
import dev.laketail.mysql.catalog.Column;
import dev.laketail.mysql.catalog.Signature;
import dev.laketail.mysql.catalog.Surveyor;
import dev.laketail.mysql.catalog.Table;
import dev.laketail.mysql.client.Session;
import dev.laketail.mysql.stream.Definitions;
import dev.laketail.mysql.stream.Definitions.Present;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds what has happened to tables without a statement in the binlog that says so.
 *
 * @param reached where the signatures hold; the stream will deal with any statement after it
 */
record Auditor(Binlog binlog, Definitions definitions, Surveyor surveyor, Place reached) {

  /** Compares signatures with the catalog. */
  Map<TableName, Drift> audit(Map<TableName, String> signatures) {
    Map<TableName, Table> glance =
        binlog.call(session -> Catalog.read(session, signatures.keySet()));
    Map<TableName, Signature> suspects = new HashMap<>();
    signatures.forEach(
        (name, text) -> {
          Signature signature = Signature.parse(text);
          if (!signature.equals(signatureOf(glance.get(name), signature))) {
            suspects.put(name, signature);
          }
        });
    if (suspects.isEmpty()) {
      return Map.of();
    }
    Present present = definitions.present(suspects.keySet());
    Map<TableName, Drift> drifts = new HashMap<>();
    for (TableName name : present.held()) {
      Signature earlier = Objects.requireNonNull(suspects.get(name));
      Table table = present.tables().get(name);
      Signature now = signatureOf(table, earlier);
      if (!now.equals(earlier)
          && definitions.between(family(name, earlier, now), reached, present.head()).isEmpty()) {
        drifts.put(name, driftOf(table, now, earlier, present.head()));
      }
    }
    return drifts;
  }

  /** The catalog cannot show that two columns have swapped both their names and their places. */
  Set<TableName> movedInLog(Map<TableName, String> signatures) {
    Place head = binlog.call(binlog::head);
    Set<TableName> moved = new HashSet<>();
    signatures.forEach(
        (name, text) -> {
          if (definitions.hasMovedColumns(name, Signature.parse(text).since(), reached, head)) {
            moved.add(name);
          }
        });
    return moved;
  }

  static Set<TableName> movedInCatalog(Session session, Map<TableName, String> signatures) {
    Map<TableName, Table> tables = Catalog.readWithoutCascades(session, signatures.keySet());
    Set<TableName> moved = new HashSet<>();
    signatures.forEach(
        (name, text) -> {
          List<String> signed = Signature.parse(text).columnNames();
          Table table = tables.get(name);
          if (signed.isEmpty()
              || table == null
              || Collections.indexOfSubList(table.signature().columnNames(), signed) != 0) {
            moved.add(name);
          }
        });
    return moved;
  }

  private static Signature signatureOf(@Nullable Table table, Signature earlier) {
    return table == null || !table.keepsLoggedRows()
        ? Signature.UNKNOWN
        : table.signature().withSince(earlier.since());
  }

  private static List<TableName> family(TableName table, Signature earlier, Signature now) {
    Stream<Cascade> cascades = Stream.concat(earlier.cascades().stream(), now.cascades().stream());
    return Stream.concat(Stream.of(table), cascades.map(Cascade::ancestor)).toList();
  }

  private Drift driftOf(@Nullable Table table, Signature now, Signature earlier, Place head) {
    if (table == null) {
      return detached(earlier, "It is gone, or this user may no longer see it.");
    }
    if (!table.keepsLoggedRows()) {
      return detached(
          earlier,
          "Its engine is now " + table.engine() + ", whose rows the binlog does not tell.");
    }
    if (!now.bearsOut(earlier) || !now.columnNames().equals(earlier.columnNames())) {
      return detached(
          Signature.UNKNOWN, "Its columns have changed, and no logged statement changed them.");
    }
    SourceTable described = surveyor.describe(table);
    boolean same =
        described.equals(earlier.describe(table.name(), described.inDefaultSchema(), table.rows()));
    String unlogged = unloggedValues(now, earlier);
    return new Drift(
        now.format(),
        same ? null : new Definition(described, Definition.byName(described).formerNames(), true),
        unlogged == null ? null : new Gap(Gap.Kind.UNLOGGED, unlogged),
        binlog.order(head));
  }

  /** At once, as the rows that were read last may already have had other columns. */
  private static Drift detached(Signature signature, String reason) {
    return new Drift(signature.format(), null, new Gap(Gap.Kind.DETACHED, reason), 0);
  }

  private static @Nullable String unloggedValues(Signature now, Signature earlier) {
    for (int i = 0; i < now.columns().size(); i++) {
      Column column = now.columns().get(i);
      if (!column.keepsValuesOf(earlier.columns().get(i), false)) {
        return "Its column " + column.name() + " has changed, and so may its values.";
      }
    }
    return earlier.cascades().containsAll(now.cascades())
        ? null
        : "Its foreign keys have changed, and no logged statement changed them.";
  }
}
