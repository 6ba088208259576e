package dev.laketail.postgres;

import dev.laketail.core.LaketailException;
import dev.laketail.core.Problem;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Definition;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Source.Drift;
import dev.laketail.core.source.Source.Rejoined;
import dev.laketail.core.source.Source.Signed;
import dev.laketail.postgres.Catalog.Label;
import dev.laketail.postgres.Signature.Sight;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps tables in the right publication, signs them, and compares them with their signatures. */
final class Auditor {
  private final Catalog catalog;
  private final PublicationChooser chooser;
  private final CopiedLeaves copied;

  /** The catalog at one moment, with any other table that the lake's own publications hold. */
  private record View(
      Publications publications, Map<TableName, Table> tables, Map<Long, List<Label>> labels) {}

  /**
   * The catalog after publishing some tables, and the head of the log after that.
   *
   * @param names the tables but those that were locked
   */
  private record Published(
      View view, List<TableName> names, Map<TableName, String> obstacles, Place head) {}

  Auditor(Catalog catalog, PublicationChooser chooser, CopiedLeaves copied) {
    this.catalog = catalog;
    this.chooser = chooser;
    this.copied = copied;
  }

  Map<TableName, Signed> follow(
      Connection connection, String lakeId, List<TableName> names, Place log) throws SQLException {
    Published published = publish(connection, lakeId, names, new HashMap<>(), log);
    Position position = published.head().position();
    Map<TableName, Signed> signed = new LinkedHashMap<>();
    for (TableName name : published.names()) {
      Table table = published.view().tables().get(name);
      String obstacle = published.obstacles().get(name);
      if (table == null || !table.root().logged()) {
        signed.put(name, new Signed(null, Signature.ABSENT, position));
      } else if (obstacle != null) {
        throw new LaketailException(LaketailException.Kind.TABLE, obstacle);
      } else {
        signed.put(name, new Signed(table.describe(), sign(table, published).format(), position));
      }
    }
    return signed;
  }

  /** A table that cannot rejoin keeps its signature, by which it is traced when it can. */
  Map<TableName, Rejoined> rejoin(
      Connection connection, String lakeId, Map<TableName, String> signatures, Place log)
      throws SQLException {
    List<TableName> names = List.copyOf(signatures.keySet());
    Published published =
        publish(connection, lakeId, names, obstacles(connection, lakeId, names), log);
    Position position = published.head().position();
    Map<TableName, Rejoined> rejoined = new LinkedHashMap<>();
    for (TableName name : published.names()) {
      Table table = published.view().tables().get(name);
      String last = Objects.requireNonNull(signatures.get(name));
      String obstacle = table == null ? null : published.obstacles().get(name);
      if (table == null || obstacle != null) {
        rejoined.put(name, new Rejoined(last, null, position, obstacle));
        continue;
      }
      Signature was = Signature.parse(last);
      Signature now = sign(table, published);
      Definition definition =
          was != null && was.signs(table, log.epoch())
              ? now.shape().tracedFrom(was.shape(), name, table.estimatedRows())
              : Definition.byName(table.describe());
      rejoined.put(name, new Rejoined(now.format(), definition, position, null));
    }
    return rejoined;
  }

  /**
   * Every drift takes effect at the head of the log. Changes before that are read with the columns
   * that they had, and none of them can undo the repair, as an insert into a dropped partition
   * would.
   */
  Map<TableName, Drift> audit(
      Connection connection, String lakeId, Map<TableName, String> signatures, Place log)
      throws SQLException {
    Map<TableName, Signature> signed = new LinkedHashMap<>();
    Map<TableName, Set<Long>> copiedLeaves = new HashMap<>();
    signatures.forEach(
        (name, text) -> {
          Signature was = Signature.parse(text);
          if (was != null) {
            signed.put(name, was);
            copiedLeaves.put(name, copied.beyond(name, was.scope().leaves()));
          }
        });
    View view = read(connection, lakeId, signatures.keySet());
    if (view.publications().own() && rearrange(connection, view, signed, log.epoch())) {
      view = read(connection, lakeId, signatures.keySet());
    }
    Map<TableName, Drift> drifts = new LinkedHashMap<>();
    for (Map.Entry<TableName, String> each : signatures.entrySet()) {
      TableName name = each.getKey();
      Table table = view.tables().get(name);
      Signature was = signed.get(name);
      Gap fate = fate(name, table, was, log.epoch());
      if (fate != null) {
        drifts.put(name, new Drift(each.getValue(), null, fate, 0));
      } else if (table != null && was != null) {
        Set<Long> leaves = copiedLeaves.getOrDefault(name, Set.of());
        Sight sight = new Sight(log.epoch(), table, view.labels(), leaves);
        Signature now = Signature.of(sight);
        if (!now.equals(was)) {
          Gap gap = new Comparison(sight, was).gap(connection);
          Definition definition = now.shape().since(was.shape(), name, table.estimatedRows());
          drifts.put(
              name,
              gap != null && gap.kind().detaches()
                  ? new Drift(each.getValue(), null, gap, 0)
                  : new Drift(now.format(), definition, gap, 0));
        }
      }
    }
    if (!drifts.isEmpty()) {
      long head = log.at(ServerLog.head(connection)).order();
      drifts.replaceAll((name, d) -> new Drift(d.signature(), d.definition(), d.gap(), head));
    }
    return drifts;
  }

  /** Takes the epoch of each signature on trust if the log is not known yet. */
  Set<TableName> withMovedColumns(
      Connection connection, Map<TableName, String> signatures, @Nullable Place log)
      throws SQLException {
    Map<TableName, Table> tables =
        Catalog.atOneMoment(connection, same -> catalog.tables(same, signatures.keySet()));
    Set<TableName> moved = new HashSet<>();
    signatures.forEach(
        (name, signed) -> {
          Table table = tables.get(name);
          Signature was = Signature.parse(signed);
          if (table == null
              || was == null
              || !was.signs(table, log == null ? was.epoch() : log.epoch())
              || !was.hasColumnNamesOf(table)) {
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

  /** Returns a gap if the table of this name is not the one that was signed. */
  private static @Nullable Gap fate(
      TableName name, @Nullable Table table, @Nullable Signature was, int epoch) {
    boolean present = table != null && table.root().logged();
    if (was != null && was.epoch() != epoch) {
      return new Gap(Gap.Kind.FOREIGN, name + " was last read from another server.");
    }
    String fate;
    if (was == null) {
      fate = present ? " is back after an absence." : null;
    } else if (table == null) {
      fate = " was dropped, renamed or made a partition.";
    } else if (!was.signs(table, epoch)) {
      fate = " was replaced by another table of that name.";
    } else if (!present) {
      fate = " was made unlogged.";
    } else {
      fate = table.hasUnpublishedPartition() ? " has a partition that is not published." : null;
    }
    return fate == null ? null : new Gap(Gap.Kind.DETACHED, name + fate);
  }

  private Signature sign(Table table, Published published) {
    copied.forget(table.name());
    return Signature.of(
        new Sight(published.head().epoch(), table, published.view().labels(), Set.of()));
  }

  private Map<TableName, String> obstacles(
      Connection connection, String lakeId, List<TableName> names) throws SQLException {
    ServerChecks.Facts facts = ServerChecks.Facts.read(connection, lakeId);
    Map<TableName, String> obstacles = new HashMap<>();
    for (Table table : read(connection, lakeId, names).tables().values()) {
      if (!table.root().logged()) {
        obstacles.put(table.name(), TableChecks.notLogged(table.name(), table.root()).describe());
      } else if (table.publications().own() || !table.memberships().isEmpty()) {
        TableChecks.check(table, facts).stream()
            .filter(Problem::blocks)
            .findFirst()
            .ifPresent(problem -> obstacles.put(table.name(), problem.describe()));
      }
    }
    return obstacles;
  }

  /** Publishes the tables that have no obstacle, and adds those that it meets. */
  private Published publish(
      Connection connection,
      String lakeId,
      List<TableName> names,
      Map<TableName, String> obstacles,
      Place log)
      throws SQLException {
    View view = read(connection, lakeId, names);
    List<TableName> placed = new ArrayList<>(names);
    if (view.publications().own()) {
      Publisher publisher = new Publisher(view.publications().names());
      for (Table table : view.tables().values()) {
        TableName name = table.name();
        if (!names.contains(name) || obstacles.containsKey(name)) {
          Publisher.attempt(connection, publisher.protect(table));
          continue;
        }
        try {
          Sql.execute(connection, String.join("\n", publisher.place(table)));
        } catch (SQLException e) {
          switch (Failures.state(e)) {
            case Failures.LOCK_TIMEOUT, Failures.DEADLOCK -> placed.remove(name);
            case Failures.NO_PRIVILEGE ->
                obstacles.put(
                    name,
                    "%s cannot be published: %s. Run `laketail check` for the fix."
                        .formatted(name, Failures.said(e)));
            case Failures.NO_SUCH_TABLE -> {}
            default -> throw e;
          }
        }
      }
      view = read(connection, lakeId, names);
    }
    for (Table table : view.tables().values()) {
      if (table.memberships().isEmpty()) {
        obstacles.putIfAbsent(
            table.name(),
            table.name() + " is not in the publication. Have it added, or exclude the table.");
      }
    }
    return new Published(view, placed, obstacles, log.at(ServerLog.head(connection)));
  }

  /** What cannot be moved now is tried at the next audit; signatures follow what really holds. */
  private static boolean rearrange(
      Connection connection, View view, Map<TableName, Signature> followed, int epoch)
      throws SQLException {
    Publisher publisher = new Publisher(view.publications().names());
    boolean moved = false;
    for (Table table : view.tables().values()) {
      Signature was = followed.get(table.name());
      boolean movable = was != null && was.signs(table, epoch) && table.root().access().own();
      List<String> statements = movable ? publisher.place(table) : publisher.protect(table);
      Publisher.attempt(connection, statements);
      moved |= !statements.isEmpty();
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
