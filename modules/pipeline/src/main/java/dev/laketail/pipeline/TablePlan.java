package dev.laketail.pipeline;

import dev.laketail.core.TableName;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import dev.laketail.lake.Partitioning;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.capture.ColumnHasher;
import dev.laketail.pipeline.derive.DeriveRules;
import dev.laketail.pipeline.schema.Column;
import dev.laketail.pipeline.schema.LakeColumn;
import dev.laketail.pipeline.schema.Layout;
import dev.laketail.pipeline.schema.Pause;
import dev.laketail.pipeline.schema.Protection;
import dev.laketail.pipeline.schema.TableDefinition;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A table's settings, checked against its columns. What does not fit throws a {@link Refusal}. */
record TablePlan(TableDefinition definition, TableSettings settings) {
  private static final String AFRESH =
      "Restore the setting, or copy the table afresh under a new name with `as`.";

  static TablePlan ofNew(
      SourceTable source, String name, TableSettings settings, @Nullable String hashKey) {
    Protection protection = protection(source.name(), settings, hashKey);
    List<LakeColumn> columns = TableDefinition.captured(source, protection);
    // Chunks are mended by the log, and by reading single rows again: both go by the source's key.
    boolean mendable =
        !source.key().isEmpty()
            && source.key().equals(source.identity())
            && (settings.key().isEmpty() || sorted(settings.key()).equals(sorted(source.key())))
            && Collections.disjoint(source.key(), protection.hash());
    TableDefinition definition =
        new TableDefinition(
            UUID.randomUUID().toString(),
            source,
            name,
            settings.lakeName() != null,
            protection,
            !mendable,
            columns);
    BronzeState state = BronzeState.initial(definition, "", new Position(0, ""), "");
    requireColumns(state, settings, namesOf(source));
    if (columns.isEmpty()) {
      throw new Refusal(
          source.name(), "has no column to capture.", "Leave it out with source.exclude.");
    }
    return checked(state, settings);
  }

  /**
   * Plans a table that the lake has.
   *
   * @param now the table at the source, if that was asked; it may be ahead of the lake
   */
  static TablePlan ofKnown(
      BronzeState state,
      TableSettings settings,
      @Nullable String hashKey,
      @Nullable SourceTable now) {
    TableName table = state.table();
    Layout layout = state.layout();
    Protection stored = state.definition().protection();
    Protection asked = protection(table, settings, hashKey);
    if (now != null) {
      requireColumns(state, settings, namesOf(now));
    }
    if (!asked.exclude().equals(stored.exclude())
        || !asked.only().equals(stored.only())
        || !asked.hash().equals(stored.hash())) {
      layout.live().forEach(column -> requireSameProtection(state, column, asked, now));
    }
    if (layout.read().stream().anyMatch(Column::hashed)) {
      if (hashKey == null || !ColumnHasher.fingerprint(hashKey).equals(stored.keyFingerprint())) {
        throw new Refusal(table, "was hashed with another hash_key.", AFRESH);
      }
      return checked(
          state.withProtection(
              new Protection(asked.only(), asked.exclude(), asked.hash(), stored.keyFingerprint())),
          settings);
    }

    return checked(state.withProtection(asked), settings);
  }

  /** Plans a table for deriving alone, which takes nothing from the source. */
  static TablePlan ofStored(BronzeState state, TableSettings settings) {
    requireColumns(
        state,
        settings,
        state.layout().live().stream().map(column -> column.source().name()).toList());
    return checked(state, settings);
  }

  /** Whether the plan still holds for the table as it is now. */
  boolean fits(SourceTable now) {
    SourceTable planned = definition.source();
    return planned.columns().equals(now.columns())
        && planned.key().equals(now.key())
        && planned.identity().equals(now.identity())
        && planned.unlogged().equals(now.unlogged());
  }

  TableName table() {
    return definition.source().name();
  }

  DeriveRules rules(BronzeState state) {
    return RuleBook.rules(state, settings);
  }

  /** What a later change of the schema brings about pauses only that table. */
  private static TablePlan checked(BronzeState state, TableSettings settings) {
    DeriveRules rules = RuleBook.rules(state, settings);
    if (!state.definition().exactCopy() && rules.keyings().get(0).declared()) {
      throw new Refusal(
          state.table(), "was copied by its primary key, so `key` cannot change.", AFRESH);
    }
    Pause obstacle = rules.obstacle();
    if (obstacle != null && obstacle.order() == 0 && state.shape().versions().isEmpty()) {
      throw new Refusal(
          state.table(), obstacle.reason().substring("It ".length()), "Correct its settings.");
    }
    return new TablePlan(state.definition(), settings);
  }

  private static Protection protection(
      TableName table, TableSettings settings, @Nullable String hashKey) {
    boolean hashes = !settings.hash().isEmpty();
    if (hashes && (hashKey == null || hashKey.isEmpty())) {
      throw new Refusal(table, "has columns to hash, and there is no key.", "Set hash_key.");
    }
    return new Protection(
        sorted(settings.columns()),
        sorted(settings.exclude()),
        sorted(settings.hash()),
        hashes && hashKey != null ? ColumnHasher.fingerprint(hashKey) : null);
  }

  /** A column that the source no longer has under its name keeps its protection, named or not. */
  private static void requireSameProtection(
      BronzeState state, Column column, Protection asked, @Nullable SourceTable now) {
    Layout layout = state.layout();
    Predicate<List<String>> names =
        list ->
            list.stream()
                .anyMatch(
                    name ->
                        column.equals(layout.find(name))
                            || (column.isProtected() && column.names().contains(name)));
    boolean captured =
        (asked.only().isEmpty() || names.test(asked.only())) && !names.test(asked.exclude());
    boolean gone = now != null && !namesOf(now).contains(column.source().name());
    if (!gone
        && (captured != column.isCaptured()
            || (captured && names.test(asked.hash()) != column.hashed()))) {
      throw new Refusal(
          state.table(), "is in the lake with another `exclude`, `columns` or `hash`.", AFRESH);
    }
  }

  /** A name may be one that a column has, or has had. */
  private static void requireColumns(
      BronzeState state, TableSettings settings, List<String> present) {
    Map<String, List<String>> named = new LinkedHashMap<>();
    named.put("columns", settings.columns());
    named.put("exclude", settings.exclude());
    named.put("hash", settings.hash());
    named.put("its key", settings.key());
    named.put("history.track", settings.track());
    named.put("history.ignore", settings.ignore());
    named.put("partition_by", settings.partitionBy().stream().map(Partitioning::columnOf).toList());
    Layout layout = state.layout();
    named.forEach(
        (setting, names) -> {
          for (String name : names) {
            Column column = layout.find(name);
            if (column == null && !present.contains(name)) {
              throw new Refusal(
                  state.table(),
                  "has no column %s, which is named in %s.".formatted(name, setting),
                  "Its columns are " + String.join(", ", present) + ".");
            }
            if (column != null
                && !column.isCaptured()
                && setting.matches("history.*|partition_by")) {
              throw new Refusal(
                  state.table(),
                  "needs the column %s for %s, and it is left out.".formatted(name, setting),
                  "Capture it, or `hash` it.");
            }
          }
        });
  }

  private static List<String> namesOf(SourceTable table) {
    return table.columns().stream().map(SourceColumn::name).toList();
  }

  private static List<String> sorted(List<String> names) {
    return names.stream().distinct().sorted().toList();
  }
}
