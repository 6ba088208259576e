package dev.laketail.mysql.stream;

import dev.laketail.core.TableName;
import dev.laketail.mysql.binlog.Binlog;
import dev.laketail.mysql.binlog.Group;
import dev.laketail.mysql.binlog.Place;
import dev.laketail.mysql.catalog.Catalog;
import dev.laketail.mysql.catalog.Names;
import dev.laketail.mysql.catalog.Table;
import dev.laketail.mysql.statement.Alter;
import dev.laketail.mysql.statement.Effect;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

  /** Returns what redefines any of these tables between two places, in the log's order. */
  public synchronized List<Effect> between(Collection<TableName> tables, Place from, Place to) {
    scan(from, to);
    return ahead.stream()
        .filter(step -> !step.start.isBefore(from) && step.start.isBefore(to))
        .map(Step::effect)
        .filter(effect -> tables.stream().anyMatch(table -> names.concerns(effect, table)))
        .toList();
  }

  /**
   * Whether the log has taken a column's name from it after an order.
   *
   * @param from how far the stream has read
   */
  public synchronized boolean hasMovedColumns(TableName table, long order, Place from, Place to) {
    scan(from, to);
    return lastMoves.getOrDefault(names.fold(table), 0L) > order;
  }

  /** Notes what a transaction of this order did. */
  synchronized void note(Effect effect, long order) {
    Alter alter = effect.alter();
    if (effect.kind() != Effect.Kind.ALTERED || (alter != null && alter.takesNames())) {
      lastMoves.merge(names.fold(effect.table()), order, Math::max);
    }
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

  private boolean collect(Group group, List<Step> found) {
    for (Effect effect : group.effects()) {
      if (effect.kind().changesDefinition()) {
        found.add(new Step(group.start(), effect));
        note(effect, binlog.order(group.start()) + 1);
      }
    }
    return true;
  }
}
