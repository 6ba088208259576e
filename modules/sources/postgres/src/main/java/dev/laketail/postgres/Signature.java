package dev.laketail.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.laketail.core.ValueType;
import dev.laketail.postgres.Catalog.Label;
import dev.laketail.postgres.Shape.Member;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;

/**
 * A table's shape, with a digest of all that can happen to it without a trace in the log. A stream
 * moves the shape on and leaves the rest as it is, so the next audit still finds what the log
 * lacks.
 *
 * @param epoch of the log in which its oid and column numbers hold
 * @param parts one for each {@link Part}
 * @param orders the columns of each partition that has them in another order than the root
 * @param visited the partitions outside the scope whose changes a stream has passed on
 */
record Signature(
    int epoch,
    long oid,
    Shape shape,
    Scope scope,
    List<Long> parts,
    Map<Long, List<Integer>> orders,
    List<Long> visited,
    Doubt doubt) {

  /** The signature of a table that is missing or writes no log. */
  static final String ABSENT = "absent";

  private static final ObjectMapper JSON = withoutFieldNames();

  /**
   * The columns, enum labels and leaves that the catalog had. Signing a table again within its old
   * scope tells what has changed from what has been added.
   */
  record Scope(int lastColumn, long lastLabel, List<Long> leaves) {}

  /** What a stream has done, since the last audit, with changes whose columns were uncertain. */
  enum Doubt {
    NONE,
    SKIPPED,
    GUESSED
  }

  /** The parts, in the order in which they are stored. */
  enum Part {
    /** The leaves that publish no updates and deletes. */
    INSERT_ONLY_LEAVES,
    /** The updates and deletes of those leaves. */
    UNLOGGED_CHANGES,
    PRIMARY_KEY,
    PARTITIONS,
    /** The partitions that a copy has read and that no audit has seen; zero if there are none. */
    VANISHED_PARTITIONS,
    MEMBERSHIPS,
    FILES,
    TOAST_TABLES
  }

  /** What a signature is made from. */
  record Sight(int epoch, Table table, Map<Long, List<Label>> labels, Set<Long> copiedLeaves) {
    Stream<Label> labelsOf(Column column) {
      return labels.getOrDefault(column.typeOid(), List.of()).stream();
    }
  }

  static Signature of(Sight sight) {
    Table table = sight.table();
    long lastLabel =
        table.columns().stream().flatMap(sight::labelsOf).mapToLong(Label::oid).max().orElse(0);
    List<Long> leaves = table.leaves().stream().map(Relation::oid).toList();
    return of(sight, new Scope(table.root().lastColumn(), lastLabel, leaves));
  }

  static Signature of(Sight sight, Scope scope) {
    Table table = sight.table();
    Shape shape =
        new Shape(
            table.columns().stream().map(column -> member(column, sight, scope)).toList(),
            table.root().lastColumn(),
            table.numbers(table.key()),
            table.numbers(table.identity()));
    Map<Long, List<Integer>> orders = new TreeMap<>();
    for (Relation leaf : table.leaves()) {
      if (!leaf.columns().equals(table.root().columns())) {
        orders.put(leaf.oid(), table.numbers(leaf.columns()));
      }
    }
    List<Long> parts = List.copyOf(parts(sight, Set.copyOf(scope.leaves())).values());
    return new Signature(
        sight.epoch(), table.root().oid(), shape, scope, parts, orders, List.of(), Doubt.NONE);
  }

  /** Returns null for {@link #ABSENT}. */
  static @Nullable Signature parse(String text) {
    try {
      return text.equals(ABSENT) ? null : JSON.readValue(text, Signature.class);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  String format() {
    try {
      return JSON.writeValueAsString(this);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  long part(Part part) {
    return parts.get(List.of(Part.values()).indexOf(part));
  }

  boolean signs(Table table, int currentEpoch) {
    return epoch == currentEpoch && oid == table.root().oid();
  }

  /** Whether each name that was signed still stands for the same column. */
  boolean hasColumnNamesOf(Table table) {
    return table
        .numbers(shape.columns().stream().map(Member::name).toList())
        .equals(shape.numbers());
  }

  /** Returns every relation that may have given rows to the lake. */
  List<Long> leaves() {
    return Stream.concat(scope.leaves().stream(), visited.stream()).toList();
  }

  /** Returns the signature after a stream has passed on a relation's changes in some shape. */
  Signature following(long relation, Shape next) {
    List<Long> all =
        relation == oid || leaves().contains(relation)
            ? visited
            : Stream.concat(visited.stream(), Stream.of(relation)).toList();
    return new Signature(epoch, oid, next, scope, parts, orders, all, doubt);
  }

  Signature doubting(Doubt more) {
    Doubt worst = more.compareTo(doubt) > 0 ? more : doubt;
    return new Signature(epoch, oid, shape, scope, parts, orders, visited, worst);
  }

  private static Member member(Column column, Sight sight, Scope scope) {
    // Some types convert with no rewrite and still print differently, as cidr and inet do.
    long type = column.typeOid() == Oid.VARCHAR ? Oid.TEXT : column.typeOid();
    List<Label> labels =
        sight.labelsOf(column).filter(label -> label.oid() <= scope.lastLabel()).toList();
    return new Member(
        column.number(),
        column.name(),
        column.codec().type(),
        column.version(),
        column.formula(),
        type ^ digest(labels, Label::text));
  }

  private static Map<Part, Long> parts(Sight sight, Set<Long> scope) {
    Table table = sight.table();
    Publications publications = table.publications();
    List<Relation> leaves = table.leaves().stream().filter(l -> scope.contains(l.oid())).toList();
    List<Relation> insertOnly =
        table.leaves().stream().filter(leaf -> !publications.carriesChanges(leaf)).toList();
    Map<Part, Long> parts = new EnumMap<>(Part.class);
    parts.put(Part.INSERT_ONLY_LEAVES, digest(insertOnly, Relation::oid));
    parts.put(Part.UNLOGGED_CHANGES, insertOnly.stream().mapToLong(Relation::rowsChanged).sum());
    parts.put(Part.PRIMARY_KEY, table.root().primaryKeyOid());
    parts.put(Part.PARTITIONS, digest(leaves, leaf -> leaf.oid() + leaf.attachments()));
    parts.put(
        Part.VANISHED_PARTITIONS,
        digest(
            sight.copiedLeaves().stream().filter(oid -> !table.hasLeaf(oid)).sorted().toList(),
            oid -> oid));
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
    return parts;
  }

  /** Returns 46 bits, or zero for no items. */
  private static <T> long digest(Collection<T> items, Function<T, Object> text) {
    String joined = items.stream().map(text).map(Object::toString).collect(joining("\0"));
    return items.isEmpty()
        ? 0
        : UUID.nameUUIDFromBytes(joined.getBytes(UTF_8)).getMostSignificantBits() >>> 18;
  }

  /** A signature is stored with every commit, so it is kept short. */
  private static ObjectMapper withoutFieldNames() {
    JsonMapper.Builder builder = JsonMapper.builder();
    for (Class<?> type : List.of(Shape.class, Member.class, Scope.class)) {
      builder.withConfigOverride(
          type, config -> config.setFormat(JsonFormat.Value.forShape(JsonFormat.Shape.ARRAY)));
    }
    JsonInclude.Value terse = JsonInclude.Value.construct(JsonInclude.Include.NON_DEFAULT, null);
    return builder.withConfigOverride(ValueType.class, config -> config.setInclude(terse)).build();
  }
}
