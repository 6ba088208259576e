package dev.laketail.mysql.stream;

import dev.laketail.core.TableName;
import dev.laketail.mysql.binlog.Binlog;
import dev.laketail.mysql.binlog.Place;
import dev.laketail.mysql.catalog.Indirection;
import dev.laketail.mysql.catalog.Names;
import dev.laketail.mysql.catalog.Signature;
import dev.laketail.mysql.statement.Effect;
import java.util.List;

/** Carries the effects of logged statements over to the followed tables. */
final class Consequences {
  private final Binlog binlog;
  private final Definitions definitions;
  private final Names names;
  private final FollowedTables tables;
  private final Drafts drafts;

  Consequences(Binlog binlog, Definitions definitions, FollowedTables tables) {
    this.binlog = binlog;
    this.definitions = definitions;
    this.names = definitions.names();
    this.tables = tables;
    this.drafts = new Drafts(names);
  }

  /**
   * Applies the effects of one transaction.
   *
   * @param end the place after it
   */
  void apply(List<Effect> effects, Place end, Delivery delivery) {
    List<Effect> redefining =
        effects.stream().filter(effect -> effect.kind().changesDefinition()).toList();
    if (!redefining.isEmpty()) {
      redefine(redefining, end, delivery);
    }
    for (Effect effect : effects) {
      switch (effect.kind()) {
        case TRUNCATED -> concerned(effect).forEach(delivery::truncate);
        case REWRITTEN -> concerned(effect).forEach(table -> delivery.gap(table, effect.reason()));
        case WRITTEN -> written(effect, delivery);
        default -> {}
      }
    }
  }

  private void redefine(List<Effect> effects, Place end, Delivery delivery) {
    tables.all().stream().filter(delivery::isNewTo).forEach(table -> drafts.take(table.name));
    effects.forEach(effect -> drafts.apply(effect, name -> signatureBefore(name, delivery)));
    for (FollowedTable table : tables.all()) {
      List<Effect> near = effects.stream().filter(effect -> bearsOn(effect, table)).toList();
      if (!near.isEmpty() && delivery.reaches(table)) {
        new Redefinition(definitions, delivery, table, near, end).apply(drafts.take(table.name));
      }
    }
    tables.findDependents();
  }

  private Signature signatureBefore(TableName name, Delivery delivery) {
    FollowedTable table = tables.get(name);
    return table != null && delivery.isNewTo(table) ? table.signature() : Signature.UNKNOWN;
  }

  private boolean bearsOn(Effect effect, FollowedTable table) {
    return names.concerns(effect, table.name) || isOfAncestor(effect, table);
  }

  private boolean isOfAncestor(Effect effect, FollowedTable table) {
    return table.signature().cascades().stream()
        .anyMatch(cascade -> names.concerns(effect, cascade.ancestor()));
  }

  /** A write through a trigger, view or function can reach any table, most likely one nearby. */
  private void written(Effect effect, Delivery delivery) {
    Effect nearby = effect.inWholeDatabase();
    boolean spreads =
        tables.all().stream().anyMatch(table -> bearsOn(nearby, table))
            && binlog.call(session -> Indirection.isPossible(session, effect.table()));
    for (FollowedTable table : tables.all()) {
      if (bearsOn(spreads ? nearby : effect, table)) {
        delivery.gap(table, effect.reason());
      }
    }
  }

  private List<FollowedTable> concerned(Effect effect) {
    return tables.all().stream().filter(table -> names.concerns(effect, table.name)).toList();
  }
}
