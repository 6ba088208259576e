package dev.laketail.pipeline;

import dev.laketail.core.TableName;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import dev.laketail.pipeline.bronze.LakeColumn;
import dev.laketail.pipeline.bronze.Protection;
import dev.laketail.pipeline.bronze.TableDefinition;
import dev.laketail.pipeline.capture.ColumnHasher;
import dev.laketail.pipeline.derive.DeriveRules;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table's settings, checked against its columns. What does not fit throws a {@link Refusal}. */
record TablePlan(TableDefinition definition, DeriveRules rules) {

  static TablePlan ofNew(
      SourceTable source, String name, TableSettings settings, @Nullable String hashKey) {
    Protection protection = protection(source, settings, hashKey);
    List<LakeColumn> columns = TableDefinition.newColumns(List.of(), source.columns(), protection);
    if (columns.isEmpty()) {
      throw new Refusal(
          source.name(), "has no column to capture.", "Leave it out with source.exclude.");
    }
    // Chunks are mended by the log, and by reading single rows again: both go by the source's key.
    boolean mendable =
        !source.key().isEmpty()
            && source.key().equals(source.identity())
            && key(source, settings).equals(source.key())
            && Collections.disjoint(source.key(), protection.hash());
    return withRules(
        new TableDefinition(
            UUID.randomUUID().toString(),
            source,
            name,
            settings.lakeName() != null,
            protection,
            !mendable,
            columns),
        settings);
  }

  static TablePlan ofKnown(
      TableDefinition definition, TableSettings settings, @Nullable String hashKey) {
    SourceTable source = definition.source();
    Protection protection = protection(source, settings, hashKey);
    String afresh = "Restore the setting, or copy the table afresh under a new name with `as`.";
    if (!Objects.equals(protection.keyFingerprint(), definition.protection().keyFingerprint())
        && protection.hash().equals(definition.protection().hash())) {
      throw new Refusal(source.name(), "was hashed with another hash_key.", afresh);
    }
    if (!protection.equals(definition.protection())) {
      throw new Refusal(
          source.name(), "is in the lake with another `exclude`, `columns` or `hash`.", afresh);
    }
    if (!definition.exactCopy() && !key(source, settings).equals(source.key())) {
      throw new Refusal(
          source.name(), "was copied by its primary key, so `key` cannot change.", afresh);
    }
    return withRules(definition, settings);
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

  private static TablePlan withRules(TableDefinition definition, TableSettings settings) {
    SourceTable source = definition.source();
    List<String> key = key(source, settings);
    boolean filtersHistory = !settings.track().isEmpty() || !settings.ignore().isEmpty();
    if (key.isEmpty() && (settings.softDeletes() || filtersHistory)) {
      throw new Refusal(
          source.name(),
          "has no key, so soft deletes and tracked or ignored columns have no row to follow.",
          "Name its unique columns with `key`.");
    }
    List<Integer> tracked = numbers(definition, settings.track(), "history.track");
    List<Integer> ignored =
        tracked.isEmpty()
            ? numbers(definition, settings.ignore(), "history.ignore")
            : IntStream.range(0, definition.columns().size())
                .boxed()
                .filter(column -> !tracked.contains(column))
                .toList();
    DeriveRules rules =
        new DeriveRules(
            definition.id(),
            definition.columns(),
            numbers(definition, key, "its key"),
            numbers(definition, source.identity(), "its replica identity"),
            ignored,
            settings.softDeletes(),
            settings.history(),
            settings.partitionBy());
    try {
      rules.partitionSpec(rules.silverSchema());
    } catch (RuntimeException e) {
      throw new Refusal(
          source.name(),
          "cannot be partitioned as `partition_by` says: " + e.getMessage() + ".",
          "Correct it.");
    }
    return new TablePlan(definition, rules);
  }

  private static List<String> key(SourceTable source, TableSettings settings) {
    boolean same = sorted(settings.key()).equals(sorted(source.key()));
    return settings.key().isEmpty() || same ? source.key() : settings.key();
  }

  private static Protection protection(
      SourceTable source, TableSettings settings, @Nullable String hashKey) {
    settings.columns().forEach(column -> requireColumn(source, column, "columns"));
    settings.exclude().forEach(column -> requireColumn(source, column, "exclude"));
    settings.hash().forEach(column -> requireColumn(source, column, "hash"));
    boolean hashes = !settings.hash().isEmpty();
    if (hashes && (hashKey == null || hashKey.isEmpty())) {
      throw new Refusal(
          source.name(), "has columns to hash, and there is no key.", "Set hash_key.");
    }
    return new Protection(
        sorted(settings.columns()),
        sorted(settings.exclude()),
        sorted(settings.hash()),
        hashes && hashKey != null ? ColumnHasher.fingerprint(hashKey) : null);
  }

  private static List<Integer> numbers(
      TableDefinition definition, List<String> names, String setting) {
    List<String> captured =
        definition.columns().stream().map(column -> column.source().name()).toList();
    for (String name : names) {
      requireColumn(definition.source(), name, setting);
      if (!captured.contains(name)) {
        throw new Refusal(
            definition.source().name(),
            "needs the column %s for %s, and it is left out.".formatted(name, setting),
            "Capture it, or `hash` it.");
      }
    }
    return names.stream().map(captured::indexOf).distinct().sorted().toList();
  }

  private static void requireColumn(SourceTable source, String column, String setting) {
    List<String> names = source.columns().stream().map(SourceColumn::name).toList();
    if (!names.contains(column)) {
      throw new Refusal(
          source.name(),
          "has no column %s, which is named in %s.".formatted(column, setting),
          "Its columns are " + String.join(", ", names) + ".");
    }
  }

  private static List<String> sorted(List<String> names) {
    return names.stream().distinct().sorted().toList();
  }
}
