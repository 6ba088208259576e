package dev.laketail.mysql;

import dev.laketail.core.TableName;
import dev.laketail.core.source.Source.Drift;
import dev.laketail.mysql.binlog.Binlog;
import dev.laketail.mysql.binlog.Place;
import dev.laketail.mysql.catalog.Catalog;
import dev.laketail.mysql.catalog.Signature;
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
import org.jspecify.annotations.Nullable;

/** Finds what has happened to tables without a statement in the binlog that says so. */
final class Auditor {
  private Auditor() {}

  /**
   * Compares signatures with the catalog.
   *
   * @param reached where the signatures hold; the stream will deal with any statement after it
   */
  static Map<TableName, Drift> audit(
      Binlog binlog, Definitions definitions, Place reached, Map<TableName, String> signatures) {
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
      if (!now.equals(earlier) && !definitions.isRedefined(name, reached, present.head())) {
        String gap = whyUnusable(table, now, earlier);
        drifts.put(
            name,
            gap == null
                ? new Drift(now.format(), null, binlog.order(present.head()))
                : new Drift(Signature.UNKNOWN.format(), gap, 0));
      }
    }
    return drifts;
  }

  static Set<TableName> withMovedColumns(Session session, Map<TableName, String> signatures) {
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
    return table == null || !table.keepsLoggedRows() || earlier.columns().isEmpty()
        ? Signature.UNKNOWN
        : table.signature().after(earlier);
  }

  private static @Nullable String whyUnusable(
      @Nullable Table table, Signature now, Signature earlier) {
    if (table == null) {
      return "It is gone, or this user may no longer see it.";
    }
    if (!table.keepsLoggedRows()) {
      return "Its engine is now " + table.engine() + ", whose rows the binlog does not tell.";
    }
    return now.breachOf(earlier, false);
  }
}
