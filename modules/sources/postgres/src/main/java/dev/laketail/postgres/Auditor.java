package dev.laketail.postgres;

import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Source.Drift;
import dev.laketail.core.source.Source.Signed;
import dev.laketail.postgres.Catalog.Label;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Keeps tables in the right publication, signs them, and compares them with their signatures. */
final class Auditor {
  private final Catalog catalog;
  private final PublicationChooser chooser;
  private final Owners owners;

  /** The catalog at one moment, with any other table that the lake's own publications hold. */
  private record View(
      Publications publications, Map<TableName, Table> tables, Map<Long, List<Label>> labels) {}

  Auditor(Catalog catalog, PublicationChooser chooser, Owners owners) {
    this.catalog = catalog;
    this.chooser = chooser;
    this.owners = owners;
  }

  /** Learns the tables' relations at once, which spares a stream from asking about each. */
  void recognize(Connection connection, String lakeId, List<TableName> names) throws SQLException {
    read(connection, lakeId, names).tables().values().forEach(owners::assign);
  }

  Map<TableName, Signed> follow(
      Connection connection, String lakeId, List<TableName> names, Connections.Work<Position> head)
      throws SQLException {
    View view = read(connection, lakeId, names);
    List<TableName> placed = new ArrayList<>(names);
    if (view.publications().own()) {
      Publisher publisher = new Publisher(view.publications().names());
      for (TableName name : names) {
        Table table = view.tables().get(name);
        if (table != null && !publish(connection, name, publisher.place(table))) {
          placed.remove(name);
        }
      }
      view = read(connection, lakeId, names);
    }
    Position position = head.run(connection);
    Map<TableName, Signed> signed = new LinkedHashMap<>();
    for (TableName name : placed) {
      Table table = view.tables().get(name);
      if (table == null || !table.root().logged()) {
        signed.put(name, new Signed(null, Signature.ABSENT, position));
      } else if (table.memberships().isEmpty()) {
        throw new LaketailException(
            LaketailException.Kind.TABLE,
            name + " is not in the publication. Have it added, or exclude the table.");
      } else {
        owners.assign(table);
        signed.put(
            name,
            new Signed(table.describe(), Signature.of(table, view.labels()).format(), position));
      }
    }
    return signed;
  }

  Map<TableName, Drift> audit(
      Connection connection,
      String lakeId,
      Map<TableName, String> signatures,
      Connections.Work<Long> headOrder)
      throws SQLException {
    Map<TableName, Set<Long>> delivered = owners.delivered();
    View view = read(connection, lakeId, signatures.keySet());
    if (view.publications().own() && rearrange(connection, view, signatures.keySet())) {
      view = read(connection, lakeId, signatures.keySet());
    }
    Map<TableName, Drift> drifts = new LinkedHashMap<>();
    for (Map.Entry<TableName, String> signed : signatures.entrySet()) {
      TableName name = signed.getKey();
      Table table = view.tables().get(name);
      Signature was = Signature.parse(signed.getValue());
      if (table == null || !table.root().logged()) {
        owners.release(name);
        if (was != null) {
          String fate =
              table == null
                  ? " was dropped, renamed or made a partition; if that is for good, add it to source.exclude."
                  : " was made unlogged.";
          drifts.put(name, new Drift(Signature.ABSENT, name + fate, 0));
        }
        continue;
      }
      owners.assign(table);
      Signature now = Signature.of(table, view.labels());
      // A partition can come, deliver rows and go between two audits.
      boolean lostPartition =
          !now.scope().leaves().containsAll(delivered.getOrDefault(name, Set.of()));
      if (was == null) {
        drifts.put(name, new Drift(now.format(), name + " is back after an absence.", 0));
      } else if (!now.equals(was) || lostPartition) {
        Comparison changes =
            new Comparison(table, was, Signature.of(table, view.labels(), was.scope()));
        String rows = changes.ofRows(connection);
        rows = rows == null && lostPartition ? changes.lostPartition() : rows;
        String columns = changes.ofColumns();
        boolean safe = rows == null && columns != null && changes.logShowsNewColumns();
        drifts.put(
            name,
            new Drift(
                now.format(), rows != null ? rows : columns, safe ? headOrder.run(connection) : 0));
      }
    }
    delivered.keySet().retainAll(signatures.keySet());
    owners.audited(delivered);
    return drifts;
  }

  Set<TableName> withMovedColumns(Connection connection, Map<TableName, String> signatures)
      throws SQLException {
    Map<TableName, Table> tables =
        Catalog.atOneMoment(connection, same -> catalog.tables(same, signatures.keySet()));
    Set<TableName> moved = new HashSet<>();
    signatures.forEach(
        (name, signed) -> {
          Table table = tables.get(name);
          Signature was = Signature.parse(signed);
          if (table == null || was == null || !was.hasColumnNamesOf(table)) {
            moved.add(name);
          }
        });
    return moved;
  }

  /** Whether only the statistics can show some table's updates and deletes. */
  boolean reliesOnStatistics(Connection connection, String lakeId, List<TableName> names)
      throws SQLException {
    return read(connection, lakeId, names).tables().values().stream()
        .anyMatch(table -> !table.leaves().stream().allMatch(table::logsChanges));
  }

  /** Returns false if a lock on the table stands in the way. */
  private static boolean publish(Connection connection, TableName table, List<String> statements)
      throws SQLException {
    try {
      if (!statements.isEmpty()) {
        Sql.execute(connection, String.join("\n", statements));
      }
    } catch (SQLException e) {
      if (Failures.state(e).equals(Failures.LOCK_TIMEOUT)) {
        return false;
      }
      if (Failures.state(e).equals(Failures.NO_PRIVILEGE)) {
        throw new LaketailException(
            LaketailException.Kind.TABLE,
            "%s cannot be published: %s. Run `laketail check` for the fix."
                .formatted(table, Failures.said(e)),
            e);
      }
      if (!Failures.state(e).equals(Failures.NO_SUCH_TABLE)) {
        throw e;
      }
    }
    return true;
  }

  /** What cannot be moved now is tried at the next audit; signatures follow what really holds. */
  private static boolean rearrange(Connection connection, View view, Set<TableName> followed)
      throws SQLException {
    Publisher publisher = new Publisher(view.publications().names());
    boolean moved = false;
    for (Table table : view.tables().values()) {
      boolean movable = followed.contains(table.name()) && table.root().access().own();
      List<String> statements = movable ? publisher.place(table) : publisher.protect(table);
      if (!statements.isEmpty()) {
        Publisher.attempt(connection, statements);
        moved = true;
      }
    }
    return moved;
  }

  /** The pipeline answers this failure by attaching again, which repairs them. */
  private static void requireIntact(Publications own) {
    if (!own.missing().isEmpty() || !new Publisher(own.names()).restore(own).isEmpty()) {
      throw new LaketailException(
          LaketailException.Kind.SOURCE_UNAVAILABLE,
          "One of the publications %s was dropped or edited, and laketail has to set it up again."
              .formatted(String.join(" and ", own.names())));
    }
  }

  private View read(Connection connection, String lakeId, Collection<TableName> names)
      throws SQLException {
    return Catalog.atOneMoment(
        connection,
        same -> {
          Publications publications = new Publications(same, chooser.choose(same, lakeId, names));
          List<TableName> wanted = new ArrayList<>(names);
          if (publications.own()) {
            requireIntact(publications);
            publications
                .listed()
                .forEach(m -> wanted.add(Objects.requireNonNull(m.listed()).root()));
          }
          Map<TableName, Table> tables = catalog.tables(same, wanted, publications);
          return new View(publications, tables, Catalog.labels(same, tables.values()));
        });
  }
}
