package dev.laketail.pipeline;

import dev.laketail.lake.Partitioning;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.derive.DeriveRules;
import dev.laketail.pipeline.derive.Keying;
import dev.laketail.pipeline.schema.Column;
import dev.laketail.pipeline.schema.Layout;
import dev.laketail.pipeline.schema.Pause;
import dev.laketail.pipeline.schema.Place;
import dev.laketail.pipeline.schema.Registry;
import dev.laketail.pipeline.schema.Registry.Shown;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes derive's rules from a table's schemas, their verdicts and its settings. */
final class RuleBook {
  private final TableSettings settings;
  private final Registry registry;
  private final Layout layout;
  private final Map<Integer, Shown> shown = new LinkedHashMap<>();
  private final List<Keying> keyings = new ArrayList<>();
  private @Nullable Pause obstacle;

  private RuleBook(Registry registry, TableSettings settings) {
    this.settings = settings;
    this.registry = registry;
    this.layout = registry.layout();
    registry.shown().forEach(column -> shown.put(column.number(), column));
  }

  /** A name that no column has had yet is passed over. */
  static DeriveRules rules(BronzeState state, TableSettings settings) {
    RuleBook book = new RuleBook(state.registry(), settings);
    book.registry.forEachVersion(book::addKeying);
    DeriveRules rules = book.rules(state, book.partitionBy());
    try {
      rules.partitionSpec(rules.silverSchema());
      return rules;
    } catch (RuntimeException e) {
      book.refuse(
          Place.START, "It cannot be partitioned as `partition_by` says: " + e.getMessage() + ".");
      return book.rules(state, Map.of());
    }
  }

  private DeriveRules rules(BronzeState state, Map<String, Integer> partitionBy) {
    return new DeriveRules(
        state.definition().id(),
        List.copyOf(layout.slots()),
        List.copyOf(shown.values()),
        keyings,
        List.copyOf(layout.doubled()),
        settings.track().isEmpty() ? null : slotsOf(settings.track()),
        slotsOf(settings.ignore()),
        settings.softDeletes(),
        settings.history(),
        partitionBy,
        state.gaps().count() == 0,
        obstacle);
  }

  private void addKeying(Place place, Layout then) {
    List<Column> declared =
        settings.key().stream()
            .map(name -> then.find(name) != null ? then.find(name) : layout.find(name))
            .filter(column -> column != null && column.number() < then.columns().size())
            .map(column -> then.columns().get(column.number()))
            .toList();
    List<Column> key =
        declared.isEmpty() || declared.size() < settings.key().size() ? then.key() : declared;
    key.forEach(
        column ->
            require(
                column.isLive() && shown.containsKey(column.number()), column, "its key", place));
    then.identity()
        .forEach(column -> require(column.isCaptured(), column, "its replica identity", place));
    if (key.isEmpty()
        && (settings.softDeletes()
            || !settings.track().isEmpty()
            || !settings.ignore().isEmpty())) {
      refuse(
          place,
          "It has no key, so soft deletes and tracked or ignored columns have no row to follow; `key` can name one.");
    }
    List<Integer> inUse = slots(then.read());
    List<Integer> retired =
        key.isEmpty()
            ? then.columns().stream()
                .flatMap(
                    column ->
                        Stream.concat(column.slots().stream(), slots(List.of(column)).stream()))
                .filter(slot -> !inUse.contains(slot) && !isLiftedFrom(slot))
                .distinct()
                .toList()
            : List.of();
    Keying keying =
        new Keying(
            place,
            slots(key),
            slots(then.identity()),
            retired,
            !Set.copyOf(key).equals(Set.copyOf(then.key())));
    if (keyings.isEmpty()
        || (obstacle == null && !keying.isLike(keyings.get(keyings.size() - 1)))) {
      keyings.add(keying);
    }
  }

  /** Such a slot is NULL in every row that derive sees. */
  private boolean isLiftedFrom(int slot) {
    return shown.values().stream()
        .anyMatch(column -> column.slots().contains(slot) && column.slot() != slot);
  }

  private Map<String, Integer> partitionBy() {
    Map<String, Integer> terms = new LinkedHashMap<>();
    for (String term : settings.partitionBy()) {
      Shown column = shownAs(Partitioning.columnOf(term));
      if (column != null && column.inSilver()) {
        terms.put(term, column.slot());
      }
    }
    return terms;
  }

  private List<Integer> slots(List<Column> columns) {
    return columns.stream()
        .filter(Column::isCaptured)
        .map(
            column ->
                shown.containsKey(column.number())
                    ? shown.get(column.number()).slot()
                    : column.slot())
        .distinct()
        .sorted()
        .toList();
  }

  /** Takes every column that has had one of the names, so that reusing a name changes no past. */
  private List<Integer> slotsOf(List<String> names) {
    return shown.values().stream()
        .filter(
            column -> !Collections.disjoint(layout.columns().get(column.number()).names(), names))
        .map(Shown::slot)
        .sorted()
        .toList();
  }

  private @Nullable Shown shownAs(String name) {
    Column column = layout.find(name);
    return column == null ? null : shown.get(column.number());
  }

  private void require(boolean available, Column column, String purpose, Place place) {
    if (!available) {
      String why =
          !column.isCaptured()
              ? "left out; capture it, or `hash` it"
              : column.isLive() ? "not approved" : "dropped";
      refuse(
          place,
          "It needs the column %s for %s, and it is %s."
              .formatted(column.source().name(), purpose, why));
    }
  }

  private void refuse(Place place, String reason) {
    obstacle = Pause.earlier(obstacle, new Pause(place.nextOrder(), reason, null));
  }
}
