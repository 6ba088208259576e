package dev.laketail.mysql.stream;

import dev.laketail.core.TableName;
import dev.laketail.core.source.Definition;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.SourceTable;
import dev.laketail.mysql.binlog.Place;
import dev.laketail.mysql.catalog.Cascade;
import dev.laketail.mysql.catalog.Reshaping;
import dev.laketail.mysql.catalog.Signature;
import dev.laketail.mysql.catalog.Table;
import dev.laketail.mysql.statement.Alter;
import dev.laketail.mysql.statement.Alter.Trait;
import dev.laketail.mysql.statement.Effect;
import dev.laketail.mysql.statement.Effect.Kind;
import dev.laketail.mysql.stream.Definitions.Present;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries one statement over to a followed table that it redefines, or whose ancestor it does. */
final class Redefinition {
  private static final String KEYS_CHANGED =
      "Its foreign keys have changed, and the binlog lacks the rows that they deleted or updated.";

  private final Definitions definitions;
  private final Delivery delivery;
  private final FollowedTable table;
  private final Signature before;
  private final List<Effect> effects;
  private final Place end;
  private final Present present;
  private final Foresight foresight;

  /** Another session's lock leaves only what the statement says, until the audit knows more. */
  private final boolean locked;

  /**
   * Asks the catalog.
   *
   * @param effects those of the statement that concern the table or its ancestors
   * @param end the place after the statement
   */
  Redefinition(
      Definitions definitions,
      Delivery delivery,
      FollowedTable table,
      List<Effect> effects,
      Place end) {
    this.definitions = definitions;
    this.delivery = delivery;
    this.table = table;
    this.before = table.signature();
    this.effects = effects;
    this.end = end;
    // The log has a statement before the catalog shows it.
    Set<TableName> awaited = new LinkedHashSet<>(List.of(table.name));
    effects.stream()
        .filter(each -> !each.isOfDatabase())
        .forEach(each -> awaited.add(each.table()));
    this.present = definitions.present(awaited);
    this.locked = present.held().size() < awaited.size();
    this.foresight = definitions.foresight(table.name, end, present);
  }

  /**
   * Signs the table anew or detaches it.
   *
   * @param draft the columns that the log shows it to have, if another table has taken its name
   */
  void apply(@Nullable Draft draft) {
    List<Effect> own =
        effects.stream().filter(each -> definitions.names().concerns(each, table.name)).toList();
    if (own.isEmpty()) {
      sign(before, null);
      return;
    }
    if (own.stream().anyMatch(Effect::movesColumns)) {
      definitions.noteMove(table.name, delivery.order());
    }
    Effect last = own.get(own.size() - 1);
    switch (last.kind()) {
      case GONE -> leave(last);
      case ARRIVED -> replace(last, draft);
      case ALTERED -> alter(own.get(0));
      default -> delivery.abandon(table, last.reason());
    }
  }

  private void alter(Effect effect) {
    Alter alter = Objects.requireNonNull(effect.alter());
    Reshaping step =
        effect.kind() == Kind.ALTERED && before.hasColumns() ? Reshaping.of(before, alter) : null;
    Signature next = step == null ? null : foresight.complete(step.after());
    if (step == null || next == null) {
      delivery.abandon(table, "ALTER TABLE left it with columns that the binlog does not explain.");
      return;
    }
    Map<String, String> formerNames = step.formerNames(next);
    boolean same =
        !alter.takesNames() && table.describe(next, rows()).equals(table.describe(before, rows()));
    sign(
        next.withSince(alter.takesNames() ? delivery.order() : before.since()),
        same ? null : new Definition(table.describe(next, rows()), formerNames, true));
    String unlogged = step.unloggedValues(next);
    if (unlogged != null) {
      delivery.gap(table, unlogged);
    } else if (alter.has(Trait.DROPS_KEY) && foresight.has(Trait.ADDS_UNIQUE_KEY)) {
      delivery.gap(table, "The unique key that tells its rows may have been missing for a while.");
    }
  }

  /** A table that is back further on in the log stays followed, without columns until then. */
  private void leave(Effect effect) {
    if (!foresight.later().isEmpty() && foresight.later().get(0).kind() == Kind.ARRIVED) {
      delivery.sign(table, Signature.UNKNOWN, null);
    } else {
      delivery.detach(table, new Gap(Gap.Kind.DETACHED, effect.reason()));
    }
  }

  private void replace(Effect effect, @Nullable Draft draft) {
    Signature drafted = draft == null ? null : foresight.complete(draft.signature());
    Signature next = drafted == null ? foresight.unchanged() : drafted;
    if (next == null) {
      delivery.abandon(table, effect.reason());
      return;
    }
    SourceTable described = table.describe(next, rows());
    sign(
        next.withSince(delivery.order()),
        draft == null || drafted == null
            ? Definition.byName(described)
            : new Definition(described, draft.formerNames(drafted, before), false));
    delivery.gap(table, effect.reason());
  }

  private long rows() {
    Table now = present.tables().get(table.name);
    return now == null ? 0 : now.rows();
  }

  /**
   * The catalog's foreign keys hold from the last statement about any of their tables. Until then
   * every ancestor is suspected, and one that the catalog may no longer show costs a gap.
   */
  private void sign(Signature next, @Nullable Definition definition) {
    List<Cascade> current =
        Objects.requireNonNullElse(foresight.present(), Signature.UNKNOWN).cascades();
    List<TableName> ancestors =
        Stream.concat(before.cascades().stream(), current.stream())
            .map(Cascade::ancestor)
            .distinct()
            .toList();
    boolean settled =
        !locked
            && foresight.later().isEmpty()
            && definitions.between(ancestors, end, present.head()).isEmpty();
    List<Cascade> cascades =
        settled ? current : ancestors.stream().map(Cascade::ofAnyChange).toList();
    delivery.sign(table, next.withCascades(cascades), definition);
    boolean unseen = !settled && effects.stream().anyMatch(this::mayBringAncestor);
    if (unseen || before.cascades().stream().anyMatch(each -> isCutOff(each, current))) {
      delivery.gap(table, KEYS_CHANGED);
    }
  }

  private boolean mayBringAncestor(Effect effect) {
    Alter alter = effect.alter();
    return effect.kind() == Kind.ALTERED
        ? alter != null && alter.has(Trait.ADDS_CASCADE)
        : !definitions.names().concerns(effect, table.name);
  }

  /**
   * A repair of the table in between passes its changes on only by the keys that it has by then.
   */
  private static boolean isCutOff(Cascade earlier, List<Cascade> current) {
    TableName through = earlier.through();
    return through != null && current.stream().noneMatch(each -> each.ancestor().equals(through));
  }
}
