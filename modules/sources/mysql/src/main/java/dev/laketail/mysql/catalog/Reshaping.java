package dev.laketail.mysql.catalog;

import dev.laketail.mysql.statement.Alter;
import dev.laketail.mysql.statement.Alter.Slot;
import dev.laketail.mysql.statement.Alter.Trait;
import dev.laketail.mysql.statement.Declared;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one statement makes of a table, by its text alone.
 *
 * @param slots one for each column of {@code after}
 */
public record Reshaping(Signature before, Alter alter, List<Slot> slots, Signature after) {

  /** Returns null if the statement cannot have run on this table. */
  public static @Nullable Reshaping of(Signature before, Alter alter) {
    List<Slot> slots = alter.applyTo(before.columnNames());
    if (slots == null) {
      return null;
    }
    List<Column> columns = slots.stream().map(slot -> columnOf(slot, before, alter)).toList();
    int rowEnd =
        before.rowEnd() >= before.columns().size()
            ? columns.size() + 1
            : before.rowEnd() < 0 ? -1 : numberOf(before.rowEnd(), slots);
    Signature after =
        new Signature(
            columns, keyOf(before, alter, slots), rowEnd, before.cascades(), before.since());
    return new Reshaping(before, alter, slots, after);
  }

  /** Returns the number that a column has afterwards, or -1 if it is dropped. */
  public int numberOf(int earlier) {
    return numberOf(earlier, slots);
  }

  /** Whether the statement gives this column of {@link #after} its type. */
  public boolean defines(int column) {
    return defines(slots.get(column), before, alter);
  }

  /**
   * Returns the earlier name of each column that has one.
   *
   * @param known {@link #after}, with all that is known of its columns
   */
  public Map<String, String> formerNames(Signature known) {
    Map<String, String> names = new HashMap<>();
    for (int i = 0; i < slots.size(); i++) {
      if (slots.get(i).origin() >= 0) {
        names.put(
            known.columns().get(i).name(), before.columns().get(slots.get(i).origin()).name());
      }
    }
    return names;
  }

  /** Says which values it may have brought or changed without logging them, or returns null. */
  public @Nullable String unloggedValues(Signature known) {
    for (int i = 0; i < slots.size(); i++) {
      Slot slot = slots.get(i);
      Column column = known.columns().get(i);
      if (slot.origin() < 0) {
        if (fills(slot) || !column.nullable() || !column.computed().isEmpty()) {
          return "Its new column " + column.name() + " has values in rows that were there before.";
        }
        continue;
      }
      Column earlier = before.columns().get(slot.origin());
      boolean changed =
          defines(i) || (!earlier.stated() && !column.named(earlier.name()).equals(earlier));
      if (changed && !column.keepsValuesOf(earlier, !alter.has(Trait.LENIENT))) {
        return "Its column " + column.name() + " has changed, and so may its values.";
      }
    }
    return null;
  }

  private boolean fills(Slot slot) {
    Declared declared = slot.declared();
    return (declared != null && declared.fills())
        || Alter.indexOf(alter.defaulted(), slot.name()) >= 0
        || Alter.indexOf(alter.primaryKey(), slot.name()) >= 0;
  }

  private static boolean defines(Slot slot, Signature before, Alter alter) {
    if (slot.declared() != null) {
      return true;
    }
    Column earlier = before.columns().get(slot.origin());
    return alter.has(Trait.CONVERTS_TEXT) && (earlier.stated() || earlier.type().charset() != null);
  }

  private static Column columnOf(Slot slot, Signature before, Alter alter) {
    Declared declared = slot.declared();
    if (declared != null) {
      return Column.stated(slot.name(), declared.type(), declared.computed());
    }
    Column earlier = before.columns().get(slot.origin());
    return defines(slot, before, alter)
        ? Column.stated(
            slot.name(),
            earlier.type().declared().replaceFirst("(?s)^(enum|set)\\(.*", "$1"),
            earlier.computed())
        : earlier.named(slot.name());
  }

  private static List<String> keyOf(Signature before, Alter alter, List<Slot> slots) {
    List<String> key = new ArrayList<>();
    for (Slot slot : slots) {
      boolean stays =
          slot.origin() >= 0
              && alter.primaryKey().isEmpty()
              && !alter.has(Trait.DROPS_PRIMARY_KEY)
              && before.key().contains(before.columns().get(slot.origin()).name());
      if (stays || Alter.indexOf(alter.primaryKey(), slot.name()) >= 0) {
        key.add(slot.name());
      }
    }
    return key;
  }

  private static int numberOf(int earlier, List<Slot> slots) {
    return slots.stream().map(Slot::origin).toList().indexOf(earlier);
  }
}
