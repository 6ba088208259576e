package dev.laketail.pipeline.schema;

import dev.laketail.core.ValueType;
import dev.laketail.core.source.SourceColumn;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table's columns as of its last version, and the slots that make up a row of bronze. Slots are
 * only ever added, so an older row is a shorter one, and what it lacks is NULL.
 */
public final class Layout {
  private final List<Column> columns = new ArrayList<>();
  private final List<LakeColumn> slots = new ArrayList<>();
  private final List<Integer> doubled = new ArrayList<>();
  private List<Integer> key;
  private List<Integer> identity;

  Layout(TableDefinition definition) {
    Map<SourceColumn, LakeColumn> captured = new HashMap<>();
    definition.columns().forEach(column -> captured.put(column.source(), column));
    for (SourceColumn source : definition.source().columns()) {
      LakeColumn column = captured.get(source);
      add(source, column == null ? null : column.name(), column != null && column.hashed());
    }
    List<String> names = definition.source().columns().stream().map(SourceColumn::name).toList();
    key = definition.source().key().stream().map(names::indexOf).sorted().toList();
    identity = definition.source().identity().stream().map(names::indexOf).sorted().toList();
  }

  public static Layout of(TableDefinition definition, List<SchemaVersion> versions) {
    Layout layout = new Layout(definition);
    versions.forEach(layout::apply);
    return layout;
  }

  /** All that the table ever had, by their numbers. */
  public List<Column> columns() {
    return columns;
  }

  public List<Column> live() {
    return columns.stream().filter(Column::isLive).toList();
  }

  /** The columns that a read asks for: excluded ones never leave the source. */
  public List<Column> read() {
    return live().stream().filter(Column::isCaptured).toList();
  }

  /** Returns the columns that are read into these slots. */
  public List<Column> inSlots(List<Integer> wanted) {
    return read().stream()
        .filter(column -> wanted.contains(column.slot()))
        .sorted(Comparator.comparing(Column::slot))
        .toList();
  }

  public List<Column> key() {
    return key.stream().map(columns::get).toList();
  }

  public List<Column> identity() {
    return identity.stream().map(columns::get).toList();
  }

  /** Each slot under the name that it first had, which is unique for ever. */
  public List<LakeColumn> slots() {
    return slots;
  }

  /** Each slot under its present name in bronze. One that is out of use gives way to a new one. */
  public List<LakeColumn> bronzeColumns() {
    LakeColumn[] named = new LakeColumn[slots.size()];
    Set<String> taken = new HashSet<>();
    for (Column column : read()) {
      named[column.slot()] =
          slotAs(column.slot(), column, Objects.requireNonNull(column.lakeName()), taken);
    }
    for (Column column : columns) {
      for (int slot : column.slots()) {
        if (named[slot] == null) {
          named[slot] = slotAs(slot, column, Objects.requireNonNull(column.lakeName()), taken);
        }
      }
    }
    return List.of(named);
  }

  /** The slots that were widened from float, whose cells, unlike an integer's, change with it. */
  public List<Integer> doubled() {
    return doubled;
  }

  public boolean protectsAny() {
    return live().stream().anyMatch(Column::isProtected);
  }

  /** Finds the column that has a name, or else the last that had it. */
  public @Nullable Column find(String name) {
    Column former = null;
    for (Column column : columns) {
      if (column.isLive() && column.source().name().equals(name)) {
        return column;
      }
      former = column.names().contains(name) ? column : former;
    }
    return former;
  }

  void apply(SchemaVersion version) {
    version.edits().forEach(edit -> apply(edit, version.place()));
    key = version.key();
    identity = version.identity();
  }

  LakeColumn slotAs(int slot, Column column, String name, Set<String> taken) {
    String free = name;
    while (!taken.add(free.toLowerCase(Locale.ROOT))) {
      free += "__" + (slot + 1);
    }
    SourceColumn source = new SourceColumn(column.source().name(), slots.get(slot).source().type());
    return new LakeColumn(source, free, column.hashed());
  }

  private void apply(Edit edit, Place place) {
    if (edit.kind() == Edit.Kind.KEY) {
      return;
    }
    SourceColumn source = Objects.requireNonNull(edit.source());
    if (edit.kind() == Edit.Kind.ADD) {
      add(source, edit.lakeName(), edit.hashed());
      return;
    }
    Column old = columns.get(edit.column());
    List<Integer> own = new ArrayList<>(old.slots());
    if (edit.kind() == Edit.Kind.RETYPE) {
      own.add(addSlot(source, Objects.requireNonNull(edit.lakeName()), false));
    } else if (edit.kind() == Edit.Kind.WIDEN && old.isCaptured()) {
      LakeColumn slot = slots.get(old.slot());
      slots.set(old.slot(), new LakeColumn(source, slot.name(), slot.hashed()));
      if (slot.type().equals(ValueType.FLOAT)) {
        doubled.add(old.slot());
      }
    }
    List<String> names = new ArrayList<>(old.names());
    if (edit.kind() == Edit.Kind.RENAME) {
      names.add(source.name());
    }
    Place droppedAt = edit.kind() == Edit.Kind.DROP ? place : null;
    columns.set(
        old.number(),
        new Column(old.number(), source, names, edit.lakeName(), old.hashed(), own, droppedAt));
  }

  private void add(SourceColumn source, @Nullable String lakeName, boolean hashed) {
    List<Integer> own = lakeName == null ? List.of() : List.of(addSlot(source, lakeName, hashed));
    columns.add(
        new Column(columns.size(), source, List.of(source.name()), lakeName, hashed, own, null));
  }

  private int addSlot(SourceColumn source, String name, boolean hashed) {
    boolean used = slots.stream().anyMatch(slot -> slot.name().equals(name));
    slots.add(new LakeColumn(source, used ? name + "#" + (slots.size() + 1) : name, hashed));
    return slots.size() - 1;
  }
}
