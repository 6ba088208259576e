package dev.laketail.pipeline.schema;

import dev.laketail.core.Stamp;
import dev.laketail.core.ValueType;
import dev.laketail.core.source.Definition;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import dev.laketail.pipeline.schema.Edit.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out what has changed from a layout to a source's new definition of the table. */
public final class Redefinition {
  private final Layout layout;
  private final SourceTable table;
  private final Protection protection;
  private final boolean automatic;
  private final List<Edit> edits = new ArrayList<>();
  private final Map<String, Integer> numbers = new HashMap<>();
  private final List<Column> dropped;
  private boolean changesValues;

  /** With {@code automatic}, nothing waits for a verdict. */
  public Redefinition(
      Layout layout, Definition definition, Protection protection, boolean automatic) {
    this.layout = layout;
    this.table = definition.table();
    this.protection = protection;
    this.automatic = automatic;
    Map<String, Column> former = new LinkedHashMap<>();
    layout.live().forEach(column -> former.put(column.source().name(), column));
    Map<SourceColumn, Column> kept = new LinkedHashMap<>();
    for (SourceColumn column : table.columns()) {
      Column old = former.get(definition.formerNames().get(column.name()));
      if (old != null && !gainsProtection(old, column.name())) {
        kept.put(column, former.remove(old.source().name()));
      } else if (old != null) {
        changesValues = true;
      }
    }
    dropped = List.copyOf(former.values());
    dropped.forEach(old -> edit(Kind.DROP, old, old.source(), old.lakeName(), !old.isCaptured()));
    Map<String, String> names = newNames(kept);
    kept.forEach((column, old) -> compare(old, column, names));
    int number = layout.columns().size();
    for (SourceColumn column : table.columns()) {
      if (!kept.containsKey(column)) {
        String name = names.get(column.name());
        numbers.put(column.name(), number);
        boolean hashed = protection.hash().contains(column.name());
        edits.add(new Edit(Kind.ADD, number++, column, name, hashed, automatic || name == null));
      }
    }
  }

  /**
   * Returns the next version, or null if nothing has changed.
   *
   * @param keyIsDeclared whether the settings name the key, so that the source's does not matter
   */
  public @Nullable SchemaVersion version(Place place, Stamp stamp, boolean keyIsDeclared) {
    List<Integer> key = numbersOf(table.key());
    List<Integer> identity = numbersOf(table.identity());
    boolean sameKey = key.equals(layout.key().stream().map(Column::number).toList());
    List<Edit> all = new ArrayList<>(edits);
    if (!sameKey || !identity.equals(layout.identity().stream().map(Column::number).toList())) {
      all.add(new Edit(Kind.KEY, -1, null, null, false, automatic || sameKey || keyIsDeclared));
      changesValues = true;
    }
    return all.isEmpty()
        ? null
        : new SchemaVersion(place, stamp.micros(), stamp.position(), key, identity, all);
  }

  /** Whether the rows so far cannot be carried over with certainty. Comes after the version. */
  public boolean needsRepair() {
    return changesValues;
  }

  /**
   * Says why a definition that was matched only by names may have a protected column's values in a
   * clear one, and what to do; or returns null.
   */
  public @Nullable String suspectedRename() {
    for (Column old : dropped) {
      for (String name : old.names()) {
        if (old.isProtected()
            && (protection.exclude().contains(name) || protection.hash().contains(name))) {
          return "%s has lost its protected column %s, whose values may be in another now. If so, name that in `exclude` or `hash`; then take %2$s out of there."
              .formatted(table.name(), name);
        }
      }
    }
    List<Column> before = layout.live();
    for (Edit edit : edits) {
      SourceColumn added =
          edit.kind() == Kind.ADD && edit.lakeName() != null && !edit.hashed()
              ? edit.source()
              : null;
      int place = added == null ? -1 : table.columns().indexOf(added);
      Column old = place >= 0 && place < before.size() ? before.get(place) : null;
      if (added != null
          && old != null
          && old.isProtected()
          && !dropped.contains(old)
          && old.source().type().equals(added.type())
          && !protection.only().contains(added.name())) {
        return "%s has a new column %s where its protected column %s was. Name it in `exclude` or `hash`, or if it is harmless in a list of `columns`."
            .formatted(table.name(), added.name(), old.source().name());
      }
    }
    return null;
  }

  /** A column that is renamed to a protected name ends there, and a protected one begins. */
  private boolean gainsProtection(Column old, String name) {
    return !old.source().name().equals(name)
        && old.isCaptured()
        && (protection.exclude().contains(name)
            || (protection.hash().contains(name) && !old.hashed()));
  }

  /** Gives the lake's names of new and renamed columns that are captured. */
  private Map<String, String> newNames(Map<SourceColumn, Column> kept) {
    List<String> wanted = new ArrayList<>();
    List<String> taken = new ArrayList<>();
    for (SourceColumn column : table.columns()) {
      Column old = kept.get(column);
      if (old != null && old.lakeName() != null && old.source().name().equals(column.name())) {
        taken.add(old.lakeName());
      } else if (old == null ? protection.captures(column.name()) : old.isCaptured()) {
        wanted.add(column.name());
      }
    }
    List<String> given = LakeNames.forColumns(wanted, taken);
    return IntStream.range(0, wanted.size())
        .boxed()
        .collect(Collectors.toMap(wanted::get, given::get));
  }

  private void compare(Column old, SourceColumn now, Map<String, String> names) {
    numbers.put(now.name(), old.number());
    String lakeName = names.getOrDefault(now.name(), old.lakeName());
    ValueType type = old.source().type();
    if (!old.source().name().equals(now.name())) {
      edit(Kind.RENAME, old, new SourceColumn(now.name(), type), lakeName, !old.isCaptured());
    }
    if (!type.equals(now.type())) {
      boolean widens = isWidening(type, now.type());
      // A hash is a string whatever it is a hash of.
      boolean inPlace = widens || old.isProtected();
      edit(inPlace ? Kind.WIDEN : Kind.RETYPE, old, now, lakeName, inPlace);
      changesValues |= !widens && old.isCaptured();
    }
  }

  private void edit(
      Kind kind, Column old, SourceColumn source, @Nullable String lakeName, boolean harmless) {
    edits.add(new Edit(kind, old.number(), source, lakeName, old.hashed(), automatic || harmless));
  }

  private List<Integer> numbersOf(List<String> names) {
    return names.stream().map(name -> Objects.requireNonNull(numbers.get(name))).sorted().toList();
  }

  private static boolean isWidening(ValueType from, ValueType to) {
    return switch (from.kind()) {
      case INT -> to.equals(ValueType.LONG);
      case FLOAT -> to.equals(ValueType.DOUBLE);
      case DECIMAL ->
          to.kind() == from.kind()
              && to.scale() == from.scale()
              && to.precision() > from.precision();
      default -> false;
    };
  }
}
