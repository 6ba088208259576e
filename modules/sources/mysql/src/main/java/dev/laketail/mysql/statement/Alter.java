package dev.laketail.mysql.statement;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What one statement does to a table's columns and keys.
 *
 * @param primaryKey the columns of the one that it adds, if any
 * @param defaulted the columns whose default a clause of its own sets
 */
public record Alter(
    List<Clause> clauses, List<String> primaryKey, List<String> defaulted, Set<Trait> traits) {

  /** What it does apart from its columns. */
  public enum Trait {
    DROPS_PRIMARY_KEY,
    /** A unique key can stand in for the primary key. */
    DROPS_KEY,
    ADDS_UNIQUE_KEY,
    ADDS_CASCADE,
    CONVERTS_TEXT,
    /** The server may have replaced NULLs instead of refusing them. */
    LENIENT
  }

  /**
   * Adds, drops, renames or redefines a column.
   *
   * @param from null if it is added
   * @param to null if it is dropped
   * @param optional whether it says IF EXISTS or IF NOT EXISTS
   */
  record Clause(
      @Nullable String from, @Nullable String to, @Nullable Declared declared, boolean optional) {}

  /**
   * A column after the statement.
   *
   * @param origin its number before, or -1 if it is new
   * @param declared null if the statement does not define it
   */
  public record Slot(String name, int origin, @Nullable Declared declared) {}

  /** Column names are the same in any case. Returns -1 if none is this one. */
  public static int indexOf(List<String> names, String name) {
    for (int i = 0; i < names.size(); i++) {
      if (names.get(i).equalsIgnoreCase(name)) {
        return i;
      }
    }
    return -1;
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  public boolean changesColumns() {
    return !clauses.isEmpty() || has(Trait.CONVERTS_TEXT);
  }

  /** Whether a name may stand for another column afterwards, or for none. */
  public boolean takesNames() {
    return clauses.stream()
        .anyMatch(clause -> clause.from != null && !clause.from.equalsIgnoreCase(clause.to));
  }

  /**
   * Does what the server does: every clause finds its column by the old names, and then those with
   * a place are put there one after another, by the new names.
   *
   * @return null if the statement cannot have run on these columns
   */
  public @Nullable List<Slot> applyTo(List<String> names) {
    List<Slot> kept = new ArrayList<>();
    names.forEach(name -> kept.add(new Slot(name, kept.size(), null)));
    List<Slot> slots = new ArrayList<>(kept);
    List<Slot> defined = new ArrayList<>();
    for (Clause clause : clauses) {
      if (clause.from == null) {
        String name = Objects.requireNonNull(clause.to);
        if (!clause.optional || (indexOf(names, name) < 0 && indexOf(namesOf(defined), name) < 0)) {
          defined.add(new Slot(name, -1, clause.declared));
        }
        continue;
      }
      int origin = indexOf(names, clause.from);
      int at = origin < 0 ? -1 : slots.indexOf(kept.get(origin));
      if (at < 0) {
        if (!clause.optional || (origin >= 0 && clause.to != null)) {
          return null;
        }
      } else if (clause.to == null) {
        slots.remove(at);
      } else {
        slots.set(at, new Slot(clause.to, origin, clause.declared));
        if (clause.declared != null) {
          defined.add(slots.get(at));
        }
      }
    }
    return defined.stream().allMatch(slot -> place(slot, slots)) && areDistinct(slots)
        ? slots
        : null;
  }

  private static boolean place(Slot slot, List<Slot> slots) {
    String after = Objects.requireNonNull(slot.declared).after();
    if (after == null) {
      return slot.origin >= 0 || slots.add(slot);
    }
    slots.remove(slot);
    int before = indexOf(namesOf(slots), after);
    slots.add(before + 1, slot);
    return before >= 0 || after.equals(Declared.FIRST);
  }

  private static boolean areDistinct(List<Slot> slots) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    return slots.stream().allMatch(slot -> names.add(slot.name));
  }

  private static List<String> namesOf(List<Slot> slots) {
    return slots.stream().map(Slot::name).toList();
  }
}
