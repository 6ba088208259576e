package dev.laketail.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.laketail.postgres.Catalog.Label;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;

/** A digest of all that can happen to a table without a trace in the log. */
record Signature(Scope scope, Map<Part, Long> parts) {
  /** The signature of a table that is missing or writes no log. */
  static final String ABSENT = "absent";

  /**
   * The columns, enum labels and leaves that a signature covers. Signing a table again within its
   * old scope tells what has changed from what has been added.
   */
  record Scope(long lastColumn, long lastLabel, Set<Long> leaves) {}

  /** The parts, in the order in which they are stored. */
  enum Part {
    OID,
    /** The updates and deletes of the leaves that publish none. */
    UNLOGGED_CHANGES,
    COLUMNS,
    COLUMN_NAMES,
    /** The columns as the log shows them. */
    LAYOUT,
    COLUMN_VERSIONS,
    LABELS,
    KEYS,
    PARTITIONS,
    MEMBERSHIPS,
    FILES,
    TOAST_TABLES
  }

  static Signature of(Table table, Map<Long, List<Label>> labels) {
    Scope whole =
        new Scope(
            table.columns().stream().mapToLong(Column::number).max().orElse(0),
            labels(table.columns(), labels).mapToLong(Label::oid).max().orElse(0),
            new TreeSet<>(table.leaves().stream().map(Relation::oid).toList()));
    return of(table, labels, whole);
  }

  static Signature of(Table table, Map<Long, List<Label>> labels, Scope scope) {
    Publications publications = table.publications();
    List<Column> columns =
        table.columns().stream().filter(c -> c.number() <= scope.lastColumn()).toList();
    List<Relation> leaves =
        table.leaves().stream().filter(leaf -> scope.leaves().contains(leaf.oid())).toList();
    Map<Part, Long> parts = new EnumMap<>(Part.class);
    parts.put(Part.OID, table.root().oid());
    parts.put(
        Part.UNLOGGED_CHANGES,
        table.leaves().stream()
            .filter(leaf -> !publications.carriesChanges(leaf))
            .mapToLong(Relation::rowsChanged)
            .sum());
    parts.put(
        Part.COLUMNS,
        digest(columns, c -> c.number() + " " + textFormat(c) + " " + layout(table, c)));
    parts.put(Part.COLUMN_NAMES, digest(columns, c -> c.number() + " " + c.name()));
    parts.put(Part.LAYOUT, digest(columns, column -> layout(table, column)));
    parts.put(Part.COLUMN_VERSIONS, digest(columns, Column::version));
    parts.put(
        Part.LABELS,
        digest(
            labels(columns, labels).filter(label -> label.oid() <= scope.lastLabel()).toList(),
            Label::text));
    parts.put(
        Part.KEYS, digest(List.of(table.key(), table.identity()), key -> numbers(table, key)));
    parts.put(Part.PARTITIONS, digest(leaves, leaf -> leaf.oid() + leaf.attachments()));
    parts.put(
        Part.MEMBERSHIPS,
        digest(
            Stream.concat(Stream.of(table.root()), leaves.stream())
                .flatMap(relation -> publications.covering(relation).stream())
                .map(member -> member.oid() + " " + member.publication().version())
                .distinct()
                .sorted()
                .toList(),
            member -> member));
    parts.put(Part.FILES, digest(leaves, Relation::filenode));
    parts.put(Part.TOAST_TABLES, digest(leaves, Relation::toastOid));
    return new Signature(scope, parts);
  }

  /** Returns null for {@link #ABSENT}. */
  static @Nullable Signature parse(String text) {
    if (text.equals(ABSENT)) {
      return null;
    }
    List<Long> numbers =
        Arrays.stream(text.split("\\.", -1))
            .map(number -> Long.parseLong(number, Character.MAX_RADIX))
            .toList();
    Map<Part, Long> parts = new EnumMap<>(Part.class);
    int at = 0;
    for (Part part : Part.values()) {
      parts.put(part, numbers.get(at++));
    }
    Set<Long> leaves = new TreeSet<>(numbers.subList(at + 2, numbers.size()));
    return new Signature(new Scope(numbers.get(at), numbers.get(at + 1), leaves), parts);
  }

  long get(Part part) {
    return Objects.requireNonNull(parts.get(part));
  }

  boolean differs(Signature other, Part part) {
    return get(part) != other.get(part);
  }

  /** Whether each name that was signed still stands for the same column of the same table. */
  boolean hasColumnNamesOf(Table table) {
    Signature now = of(table, Map.of(), scope);
    return !differs(now, Part.OID) && !differs(now, Part.COLUMN_NAMES);
  }

  String format() {
    return Stream.of(parts.values(), List.of(scope.lastColumn(), scope.lastLabel()), scope.leaves())
        .flatMap(Collection::stream)
        .map(number -> Long.toString(number, Character.MAX_RADIX))
        .collect(joining("."));
  }

  private static Stream<Label> labels(List<Column> columns, Map<Long, List<Label>> labels) {
    return columns.stream().flatMap(c -> labels.getOrDefault(c.typeOid(), List.of()).stream());
  }

  /** Some types convert with no rewrite and still print differently, as cidr and inet do. */
  private static long textFormat(Column column) {
    return column.typeOid() == Oid.VARCHAR ? Oid.TEXT : column.typeOid();
  }

  private static String layout(Table table, Column column) {
    boolean logged = !table.unlogged().contains(column.name());
    return column.codec().type() + " " + logged + " " + column.name();
  }

  private static List<Integer> numbers(Table table, List<String> names) {
    return names.stream()
        .flatMap(name -> table.columns().stream().filter(column -> column.name().equals(name)))
        .map(Column::number)
        .toList();
  }

  /** Returns 46 bits, which are nine characters. */
  private static <T> long digest(List<T> items, Function<T, Object> text) {
    String joined = items.stream().map(text).map(Object::toString).collect(joining("\0"));
    return UUID.nameUUIDFromBytes(joined.getBytes(UTF_8)).getMostSignificantBits() >>> 18;
  }
}
