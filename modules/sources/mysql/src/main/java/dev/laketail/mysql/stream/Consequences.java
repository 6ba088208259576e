package dev.laketail.mysql.stream;

import dev.laketail.core.LaketailException;
import dev.laketail.core.Op;
import dev.laketail.core.TableName;
import dev.laketail.core.source.LogListener;
import dev.laketail.mysql.binlog.Binlog;
import dev.laketail.mysql.binlog.Place;
import dev.laketail.mysql.catalog.Cascade;
import dev.laketail.mysql.catalog.Indirection;
import dev.laketail.mysql.catalog.Signature;
import dev.laketail.mysql.catalog.Table;
import dev.laketail.mysql.statement.Effect;
import dev.laketail.mysql.statement.Effect.Kind;
import dev.laketail.mysql.stream.Definitions.Present;
import dev.laketail.mysql.stream.FollowedTables.Dependent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Carries the effects of logged statements over to the followed tables. */
final class Consequences {
  private final Binlog binlog;
  private final Definitions definitions;
  private final FollowedTables tables;

  Consequences(Binlog binlog, Definitions definitions, FollowedTables tables) {
    this.binlog = binlog;
    this.definitions = definitions;
    this.tables = tables;
  }

  /**
   * Applies the effects of one transaction.
   *
   * @param end the place after it
   */
  void apply(Set<Effect> effects, Place end, Delivery delivery, LogListener listener) {
    Map<FollowedTable, Effect> gravest = new LinkedHashMap<>();
    for (Effect effect : effects) {
      for (FollowedTable table : reachOf(effect)) {
        if (table.isReadable() && delivery.reaches(table, listener)) {
          gravest.merge(
              table, effect, (one, other) -> other.kind().compareTo(one.kind()) > 0 ? other : one);
        }
      }
    }
    gravest.forEach(
        (table, effect) -> {
          switch (effect.kind()) {
            case TRUNCATED -> listener.change(table.name, List.of(), Op.TRUNCATE, null, null);
            case WRITTEN -> delivery.gap(table, effect.reason(), listener);
            case REPLACED -> delivery.abandon(table, effect.reason(), listener);
            default -> redefine(table, effect, end, delivery, listener);
          }
        });
    for (Effect effect : effects) {
      for (Dependent dependent : List.copyOf(tables.dependentsOf(effect.table()))) {
        if (effect.kind() == Kind.WRITTEN) {
          delivery.gap(dependent.table(), effect.reason(), listener);
        } else if (effect.kind().changesDefinition()
            && delivery.reaches(dependent.table(), listener)) {
          watchMore(dependent.table(), listener);
        }
      }
    }
  }

  /** A write through a trigger, view or function can reach any table, most likely one nearby. */
  private List<FollowedTable> reachOf(Effect effect) {
    Effect ofDatabase = new Effect(effect.kind(), new TableName(effect.table().schema(), ""), "");
    List<FollowedTable> nearby = concerned(ofDatabase);
    boolean spreads =
        effect.kind() == Kind.WRITTEN
            && nearby.stream().anyMatch(FollowedTable::isReadable)
            && binlog.call(session -> Indirection.isPossible(session, effect.table()));
    return spreads ? nearby : concerned(effect);
  }

  private List<FollowedTable> concerned(Effect effect) {
    return tables.all().stream()
        .filter(table -> definitions.names().concerns(effect, table.name))
        .toList();
  }

  private void redefine(
      FollowedTable table, Effect effect, Place end, Delivery delivery, LogListener listener) {
    Present present = present(table);
    Table now = present.tables().get(table.name);
    if (now == null
        || !now.readable()
        || definitions.isRedefined(table.name, end, present.head())) {
      delivery.abandon(table, effect.reason(), listener);
      return;
    }
    Signature earlier = table.signature();
    Signature next = now.signature().after(earlier);
    String breach = next.breachOf(earlier, effect.kind() == Kind.REDEFINED);
    if (breach != null || effect.kind() == Kind.REWRITTEN) {
      delivery.gap(table, Objects.requireNonNullElse(breach, effect.reason()), listener);
    }
    table.sign(next.withCascades(union(earlier, next)), listener);
  }

  /** A parent's columns may have moved, or it may have gained a parent itself. */
  private void watchMore(FollowedTable child, LogListener listener) {
    Table now = present(child).tables().get(child.name);
    if (now != null && child.isReadable()) {
      child.sign(
          child.signature().withCascades(union(child.signature(), now.signature())), listener);
    }
  }

  private Present present(FollowedTable table) {
    Present present = definitions.present(List.of(table.name));
    if (present.held().isEmpty()) {
      throw new LaketailException(
          LaketailException.Kind.SOURCE_UNAVAILABLE,
          table.name
              + " was altered, and another session's lock keeps laketail from looking at it.");
    }
    return present;
  }

  /** A key that is gone by now may still cascade further on in the log. The audit drops it. */
  private static List<Cascade> union(Signature earlier, Signature now) {
    return Stream.concat(now.cascades().stream(), earlier.cascades().stream()).distinct().toList();
  }
}
