package dev.laketail.pipeline.schema;

import dev.laketail.core.source.SourceColumn;
import dev.laketail.pipeline.schema.Edit.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Every change of a table's schema with its verdict, and what silver and history show of them. */
public final class Registry {
  private final TableDefinition definition;
  private final List<SchemaVersion> versions;
  private final Layout layout;
  private final List<Entry> entries = new ArrayList<>();
  private final Map<Integer, Verdict> additions = new HashMap<>();

  /**
   * An edit in its place.
   *
   * @param number counts all the table's edits; verdicts are stored under it
   * @param version counts from 2
   * @param verdict that of its column's addition, as long as this is not approved
   */
  public record Entry(
      int number, int version, SchemaVersion at, Edit edit, String description, Verdict verdict) {}

  /**
   * A column of history, and unless its drop is approved of silver.
   *
   * @param slots those whose values it shows, the present one last
   * @param reviewed whether it came by a verdict, after rows had been derived without it
   */
  public record Shown(
      int number,
      List<Integer> slots,
      LakeColumn column,
      @Nullable Place droppedAt,
      boolean inSilver,
      boolean reviewed) {
    public int slot() {
      return slots.get(slots.size() - 1);
    }
  }

  public Registry(
      TableDefinition definition, List<SchemaVersion> versions, Map<Integer, Verdict> verdicts) {
    this.definition = definition;
    this.versions = versions;
    this.layout = new Layout(definition);
    for (int i = 0; i < versions.size(); i++) {
      SchemaVersion version = versions.get(i);
      List<Column> before = List.copyOf(layout.columns());
      String oldKey = namesOf(layout.key());
      layout.apply(version);
      for (Edit edit : version.edits()) {
        Verdict own =
            verdicts.getOrDefault(
                entries.size(), edit.automatic() ? Verdict.APPROVED : Verdict.WAITING);
        if (edit.kind() == Kind.ADD) {
          additions.put(edit.column(), own);
        }
        Verdict ofColumn = additions.getOrDefault(edit.column(), Verdict.APPROVED);
        entries.add(
            new Entry(
                entries.size(),
                i + 2,
                version,
                edit,
                describe(edit, before, oldKey),
                ofColumn == Verdict.APPROVED ? own : ofColumn));
      }
    }
  }

  public Layout layout() {
    return layout;
  }

  public List<Entry> entries() {
    return entries;
  }

  /** Returns the place from which silver and history wait for a verdict, if they do. */
  public @Nullable Pause hold() {
    for (Entry entry : entries) {
      Edit edit = entry.edit();
      if (entry.verdict() == Verdict.WAITING
          && (edit.kind() == Kind.KEY || (edit.kind() == Kind.RETYPE && isShown(edit.column())))) {
        String subject = edit.source() == null ? "Its key" : "Its column " + edit.source().name();
        return new Pause(
            entry.at().place().nextOrder(),
            subject + " has changed " + entry.description() + ".",
            null);
      }
    }
    return null;
  }

  /** Returns the table as it was after each version that is not held, and where that began. */
  public void forEachVersion(BiConsumer<Place, Layout> visitor) {
    Pause hold = hold();
    Layout growing = new Layout(definition);
    visitor.accept(Place.START, growing);
    for (SchemaVersion version : versions) {
      if (hold == null || version.place().nextOrder() < hold.order()) {
        growing.apply(version);
        visitor.accept(version.place(), growing);
      }
    }
  }

  /** In the order in which the columns came. */
  public List<Shown> shown() {
    Layout first = new Layout(definition);
    Set<String> taken = new HashSet<>();
    List<Column> columns = new ArrayList<>(layout.columns());
    columns.removeIf(column -> !column.isCaptured() || !isShown(column.number()));
    // A column that is gone gives its name to a new one, and first one that silver no longer has.
    Set<Integer> gone =
        entries.stream()
            .filter(
                entry -> entry.edit().kind() == Kind.DROP && entry.verdict() == Verdict.APPROVED)
            .map(entry -> entry.edit().column())
            .collect(Collectors.toSet());
    columns.sort(
        Comparator.comparing((Column column) -> !column.isLive())
            .thenComparing(column -> gone.contains(column.number())));
    List<Shown> shown = new ArrayList<>();
    for (Column column : columns) {
      String name =
          column.number() < first.columns().size()
              ? first.columns().get(column.number()).lakeName()
              : null;
      int types = 1;
      boolean reviewed = false;
      for (Entry entry : entries) {
        Edit edit = entry.edit();
        if (edit.column() == column.number() && entry.verdict() == Verdict.APPROVED) {
          name = edit.kind() == Kind.ADD || edit.kind() == Kind.RENAME ? edit.lakeName() : name;
          types += edit.kind() == Kind.RETYPE ? 1 : 0;
          reviewed |= edit.kind() == Kind.ADD && !edit.automatic();
        }
      }
      List<Integer> slots = column.slots().subList(0, types);
      LakeColumn named =
          layout.slotAs(slots.get(types - 1), column, Objects.requireNonNull(name), taken);
      shown.add(
          new Shown(
              column.number(),
              slots,
              named,
              column.droppedAt(),
              !gone.contains(column.number()),
              reviewed));
    }
    shown.sort(Comparator.comparing(Shown::number));
    return shown;
  }

  /** Returns what an approval of these columns takes in; of none, all that waits. */
  public List<Entry> toApprove(List<String> names) {
    Set<Integer> columns = columnsNamed(names);
    Predicate<Entry> isNamed =
        entry ->
            names.isEmpty()
                ? entry.verdict() == Verdict.WAITING
                : columns.contains(entry.edit().column())
                    || (entry.edit().kind() == Kind.KEY
                        && !Collections.disjoint(columns, entry.at().key()));
    // A key cannot do without its columns.
    Set<Integer> ofKeys = new HashSet<>();
    entries.stream()
        .filter(isNamed.and(entry -> entry.edit().kind() == Kind.KEY))
        .forEach(
            entry ->
                entry.at().key().stream().filter(column -> !isShown(column)).forEach(ofKeys::add));
    return entries.stream()
        .filter(entry -> entry.verdict() != Verdict.APPROVED)
        .filter(isNamed.or(entry -> ofKeys.contains(entry.edit().column())))
        .toList();
  }

  /** Returns the additions of these columns that still wait. */
  public List<Entry> toReject(List<String> names) {
    Set<Integer> columns = columnsNamed(names);
    return entries.stream()
        .filter(entry -> entry.edit().kind() == Kind.ADD && entry.verdict() == Verdict.WAITING)
        .filter(entry -> columns.contains(entry.edit().column()))
        .toList();
  }

  private Set<Integer> columnsNamed(List<String> names) {
    return layout.columns().stream()
        .filter(
            column ->
                !Collections.disjoint(column.names(), names)
                    || names.stream().anyMatch(name -> name.equals(column.lakeName())))
        .map(Column::number)
        .collect(Collectors.toSet());
  }

  private boolean isShown(int column) {
    return additions.getOrDefault(column, Verdict.APPROVED) == Verdict.APPROVED;
  }

  private String describe(Edit edit, List<Column> before, String oldKey) {
    SourceColumn now = edit.source();
    if (now == null) {
      String key = namesOf(layout.key());
      return key.equals(oldKey) ? "how the log names its rows" : "from " + oldKey + " to " + key;
    }
    return switch (edit.kind()) {
      case ADD ->
          "added as "
              + now.type()
              + (edit.lakeName() == null ? ", excluded" : edit.hashed() ? ", hashed" : "");
      case RENAME -> "renamed from " + before.get(edit.column()).source().name();
      case DROP -> "dropped";
      default -> "from " + before.get(edit.column()).source().type() + " to " + now.type();
    };
  }

  private static String namesOf(List<Column> key) {
    return key.isEmpty()
        ? "none"
        : key.stream()
            .map(column -> column.source().name())
            .collect(Collectors.joining(", ", "(", ")"));
  }
}
