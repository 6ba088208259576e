package dev.laketail.mysql.stream;

import dev.laketail.core.TableName;
import dev.laketail.mysql.binlog.Binlog;
import dev.laketail.mysql.binlog.Group;
import dev.laketail.mysql.binlog.Place;
import dev.laketail.mysql.catalog.Catalog;
import dev.laketail.mysql.catalog.Names;
import dev.laketail.mysql.catalog.Table;
import dev.laketail.mysql.statement.Effect;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells what tables look like now, and which statements lie between a place in the log and that.
 */
public final class Definitions {
  private final Binlog binlog;
  private final Names names;

  /** The redefinitions between where a reader stood and {@link #scanned}, in their order. */
  private final List<Step> ahead = new ArrayList<>();

  /** The last order at which a name in each table came to stand for another column, or none. */
  private final Map<TableName, Long> lastMoves = new HashMap<>();

  private @Nullable Place scannedFrom;
  private @Nullable Place scanned;

  private record Step(Place start, Effect effect) {}

  /**
   * Tables, and the end of the log, at one moment.
   *
   * @param held the tables that no other session had locked, whether or not they exist
   */
  public record Present(List<TableName> held, Map<TableName, Table> tables, Place head) {}

  public Definitions(Binlog binlog) {
    this.binlog = binlog;
    this.names = binlog.call(Names::of);
  }

  Names names() {
    return names;
  }

  public Present present(Collection<TableName> tables) {
    return binlog.call(
        session -> {
          session.execute("START TRANSACTION READ ONLY");
          List<TableName> held =
              tables.stream().filter(table -> Catalog.hold(session, table)).toList();
          Present present = new Present(held, Catalog.read(session, held), binlog.head(session));
          session.execute("COMMIT");
          return present;
        });
  }

  Foresight foresight(TableName table, Place from, Present present) {
    Table now = present.tables().get(table);
    return new Foresight(
        between(List.of(table), from, present.head()),
        now == null || !now.readable() ? null : now.signature());
  }

  /** Returns what redefines any of these tables between two places, in the log's order. */
  public synchronized List<Effect> between(Collection<TableName> tables, Place from, Place to) {
    return steps(tables, from, to).map(Step::effect).toList();
  }

  /**
   * Whether the log has taken a column's name from it after an order.
   *
   * @param from how far the stream has read
   */
  public synchronized boolean hasMovedColumns(TableName table, long order, Place from, Place to) {
    return lastMoves.getOrDefault(table, 0L) > order
        || steps(List.of(table), from, to)
            .anyMatch(step -> binlog.order(step.start) >= order && step.effect.movesColumns());
  }

  /** Notes that the stream has carried such a statement over to a table. */
  synchronized void noteMove(TableName table, long order) {
    lastMoves.put(table, order);
  }

  private Stream<Step> steps(Collection<TableName> tables, Place from, Place to) {
    scan(from, to);
    return ahead.stream()
        .filter(step -> !step.start.isBefore(from) && step.start.isBefore(to))
        .filter(step -> tables.stream().anyMatch(table -> names.concerns(step.effect, table)));
  }

  private void scan(Place from, Place to) {
    if (scannedFrom == null
        || scanned == null
        || from.isBefore(scannedFrom)
        || scanned.isBefore(from)) {
      ahead.clear();
      scannedFrom = from;
      scanned = from;
    }
    if (scanned.isBefore(to)) {
      List<Step> found = new ArrayList<>();
      binlog.scan(scanned, to, group -> collect(group, found));
      ahead.addAll(found);
      scanned = to;
    }
  }

  private static boolean collect(Group group, List<Step> found) {
    for (Effect effect : group.effects()) {
      if (effect.kind().changesDefinition()) {
        found.add(new Step(group.start(), effect));
      }
    }
    return true;
  }
}
