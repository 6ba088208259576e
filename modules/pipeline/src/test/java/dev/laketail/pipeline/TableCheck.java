package dev.laketail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.lake.Lake;
import dev.laketail.pipeline.ChangingDatabase.Commit;
import dev.laketail.pipeline.bronze.BronzeTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;

/** Knows what has been approved of a {@link ChangingTable}, and checks its tables in the lake. */
final class TableCheck {
  final ChangingTable table;
  final String name;

  /** The columns of silver by their fields. */
  final Map<Integer, String> approved = new HashMap<>();

  final Set<Integer> rejected = new HashSet<>();

  /** The fields that history shows, dropped or not. */
  private final Set<Integer> inHistory = new HashSet<>();

  private final List<Commit> log;
  private final Map<List<Integer>, Integer> fieldIds = new HashMap<>();
  private final Map<Integer, Integer> owners = new HashMap<>();
  private List<Record> lastHistory = List.of();
  private int lastRetypes;

  TableCheck(ChangingTable table, List<Commit> log) {
    this.table = table;
    this.name = table.name.name();
    this.log = log;
    approveAll();
  }

  void approveAll() {
    table.allFields().keySet().stream().filter(id -> !rejected.contains(id)).forEach(this::approve);
  }

  void approve(int id) {
    if (table.allFields().get(id).role() != Field.Role.EXCLUDED) {
      Field field = table.shape().field(id);
      approved.compute(id, (any, old) -> field == null ? null : field.name());
      inHistory.add(id);
      rejected.remove(id);
    }
  }

  /** With {@code exact}, the log has told everything since history began. */
  void check(Lake lake, boolean exact) {
    List<Record> all = LakeRows.of(lake, "silver", name);
    List<Record> silver = all.stream().filter(row -> !isDeleted(row)).toList();
    List<Record> history = LakeRows.of(lake, "gold", name + "_history");
    checkSchema(lake);
    assertSame("silver", map(silver, this::shown), map(table.rows(), this::shown));
    assertSame(
        "open versions",
        map(history.stream().filter(row -> to(row) == null).toList(), this::shown),
        map(silver, this::shown));
    if (hasOneKey()) {
      assertThat(map(all, this::keyOf)).as("keys of %s", name).doesNotHaveDuplicates();
    }
    checkWaitingDrops(silver, exact);
    checkVersions(history);
    checkNothingIsLost(history);
    if (exact) {
      checkAgainstModel(lake, history, all.stream().filter(TableCheck::isDeleted).toList());
    }
  }

  /** Returns the values of a row in the columns that silver shows and the source has. */
  Map<String, Object> shown(Map<Integer, Object> row) {
    return byName(field -> field.inLake(row.get(field.id())));
  }

  private Map<String, Object> shown(Record row) {
    return byName(field -> LakeRows.value(row, approved.get(field.id())));
  }

  private Map<String, Object> byName(Function<Field, Object> value) {
    Map<String, Object> values = new TreeMap<>();
    table.shape().fields().stream()
        .filter(field -> approved.containsKey(field.id()))
        .forEach(field -> values.put(approved.get(field.id()), value.apply(field)));
    return values;
  }

  private void checkSchema(Lake lake) {
    Schema silver = lake.catalog().loadTable(TableIdentifier.of("silver", name)).schema();
    Schema history =
        lake.catalog().loadTable(TableIdentifier.of("gold", name + "_history")).schema();
    assertThat(LakeRows.sourceColumns(silver.asStruct()))
        .as("columns of %s", name)
        .containsExactlyInAnyOrderElementsOf(approved.values());
    approved.forEach(
        (id, column) -> {
          Types.NestedField stored = silver.findField(column);
          assertThat(history.findField(column).fieldId()).isEqualTo(stored.fieldId());
          assertThat(history.findType(column)).isEqualTo(stored.type());
          assertThat(owners.computeIfAbsent(stored.fieldId(), any -> id)).isEqualTo(id);
          Field field = table.shape().field(id);
          if (field != null) {
            assertThat(stored.type().toString().replace(" ", "")).isEqualTo("" + field.type());
            assertThat(
                    fieldIds.computeIfAbsent(List.of(id, field.retypes()), any -> stored.fieldId()))
                .as("field id of %s", field)
                .isEqualTo(stored.fieldId());
          }
        });
  }

  private void checkWaitingDrops(List<Record> silver, boolean exact) {
    approved.forEach(
        (id, column) -> {
          if (table.shape().field(id) != null) {
            return;
          }
          long dropped = lastOrderOf(shape -> shape.field(id) != null);
          assertThat(silver)
              .as("%s.%s in rows that changed after its drop", name, column)
              .filteredOn(row -> order(row) > dropped)
              .allMatch(row -> row.getField(column) == null);
          if (exact && alwaysHadKey()) {
            Field field = table.allFields().get(id);
            assertSame(
                "dropped " + column,
                map(silver, row -> Arrays.asList(shown(row), LakeRows.value(row, column))),
                map(table.rows(), row -> Arrays.asList(shown(row), field.inLake(row.get(id)))));
          }
        });
  }

  private void checkVersions(List<Record> history) {
    for (Record row : history) {
      assertThat(row.getField("_is_current")).isEqualTo(to(row) == null);
      assertThat(end(row)).isGreaterThanOrEqualTo(from(row));
    }
    List<Integer> key = table.keyIn(table.shape());
    if (key.isEmpty()) {
      return;
    }
    // Under an earlier key, other rows may have had the same values.
    long since =
        lastOrderOf(
            shape ->
                !table.keyIn(shape).equals(key)
                    || shape.field(key.get(0)).retypes()
                        < table.shape().field(key.get(0)).retypes());
    history.stream()
        .filter(row -> since == 0 || order(row) > since)
        .collect(Collectors.groupingBy(this::keyOf))
        .values()
        .forEach(this::checkSuccession);
  }

  private void checkSuccession(List<Record> versions) {
    versions.sort(
        Comparator.comparing(TableCheck::from)
            .thenComparing(TableCheck::end)
            .thenComparing(TableCheck::order));
    for (int i = 1; i < versions.size(); i++) {
      Record earlier = versions.get(i - 1);
      Record row = versions.get(i);
      assertThat(end(earlier)).as("%s before %s", earlier, row).isLessThanOrEqualTo(from(row));
      // A raw value reads as NULL, and differs from it all the same.
      boolean mayLookAlike = table.withRawValues || retypes() > 0;
      if (row.getField("_origin").equals("repair")
          && end(earlier) == from(row)
          && from(earlier) < from(row)
          && !mayLookAlike) {
        assertThat(LakeRows.sourceValues(row))
            .as("a repair's version %s after %s", row, earlier)
            .isNotEqualTo(LakeRows.sourceValues(earlier));
      }
    }
  }

  /** An approval may split versions, and a new type may merge them. No drop changes any. */
  private void checkNothingIsLost(List<Record> history) {
    if (!lastHistory.isEmpty() && retypes() == lastRetypes) {
      Types.StructType old = lastHistory.get(0).struct();
      List<Integer> ids =
          LakeRows.sourceColumns(old).stream()
              .map(column -> old.field(column).fieldId())
              // An ignored column has the last of its values in a version, and so in each part of
              // one.
              .filter(
                  id ->
                      table.settings.ignore().isEmpty()
                          || !Objects.equals(owners.get(id), ChangingTable.SEEN))
              .toList();
      Function<Record, Object> values =
          row -> map(ids, id -> LakeRows.value(row, row.struct().field(id).name()));
      assertThat(map(history, values))
          .as("closed versions of %s", name)
          .containsAll(map(lastHistory, values));
    }
    lastHistory = history.stream().filter(row -> to(row) != null).toList();
    lastRetypes = retypes();
  }

  void checkRepairs(List<Record> bronze, boolean exact) {
    List<Record> repairs =
        bronze.stream().filter(row -> row.getField("_origin").equals("repair")).toList();
    for (Record row : repairs) {
      if (row.getField("_op").equals("u") && row.getField("_raw") == null) {
        assertThat(LakeRows.sourceValues(row))
            .as("a repair's update")
            .isNotEqualTo(LakeRows.sourceValues((Record) row.getField("_before")));
      }
    }
    if (exact) {
      assertThat(repairs).as("repairs of %s, which was right", name).isEmpty();
      Shape first = table.shapes.get(0);
      if (table.shapes.stream()
          .allMatch(
              each -> each.key().equals(first.key()) && each.identity().equals(first.identity()))) {
        assertThat(bronze).as("gaps in %s", name).noneMatch(row -> row.getField("_op").equals("g"));
      }
    }
  }

  private void checkAgainstModel(Lake lake, List<Record> history, List<Record> softlyDeleted) {
    long begin =
        BronzeTable.openAll(lake, "bronze").stream()
            .filter(bronze -> bronze.definition().name().equals(name))
            .mapToLong(bronze -> bronze.state().copy().begin())
            .sum();
    Set<Integer> tracked = new HashSet<>(inHistory);
    tracked.removeIf(id -> id == ChangingTable.SEEN && !table.settings.ignore().isEmpty());
    ChangingModel model = new ChangingModel(log, table, tracked, begin);
    assertSame(
        "history",
        map(
            history,
            row ->
                Arrays.asList(
                    shown(row),
                    dropped(row),
                    order(row) <= begin ? 0 : order(row),
                    order(row) <= begin ? 0 : from(row),
                    to(row))),
        map(
            model.history(),
            each ->
                Arrays.asList(
                    shown(each.row()), dropped(each.row()), each.order(), each.from(), each.to())));
    if (table.settings.softDeletes() && hasOneKey()) {
      assertSame(
          "deleted rows",
          map(softlyDeleted, this::shown),
          map(model.deleted.values(), this::shown));
    }
  }

  private List<String> dropped(Record row) {
    Map<String, Object> values = LakeRows.sourceValues(row);
    values.keySet().removeAll(shown(row).keySet());
    return droppedValues(values.values());
  }

  private List<String> dropped(Map<Integer, Object> row) {
    Map<Integer, Field> fields = table.allFields();
    return droppedValues(
        inHistory.stream()
            .filter(id -> table.shape().field(id) == null)
            .map(id -> fields.get(id).inLake(row.get(id)))
            .toList());
  }

  /** Without a key, nothing says which goes of two rows that differed in a dropped column. */
  private List<String> droppedValues(Collection<Object> values) {
    return alwaysHadKey()
        ? values.stream().filter(Objects::nonNull).map(String::valueOf).sorted().toList()
        : List.of();
  }

  private boolean alwaysHadKey() {
    return table.shapes.stream().noneMatch(shape -> table.keyIn(shape).isEmpty());
  }

  private boolean hasOneKey() {
    return alwaysHadKey()
        && table.shapes.stream().map(table::keyIn).distinct().count() == 1
        && table.shape().field(table.keyIn(table.shape()).get(0)).retypes() == 0;
  }

  private int retypes() {
    return table.allFields().values().stream().mapToInt(Field::retypes).sum();
  }

  /** Returns the order of the transaction that ended the last such shape, or zero. */
  private long lastOrderOf(Predicate<Shape> fits) {
    return log.stream()
        .filter(commit -> fits.test(commit.shapes().get(table.name)))
        .mapToLong(commit -> commit.stamp().order() + 10)
        .max()
        .orElse(0);
  }

  private Object keyOf(Record row) {
    return map(table.keyIn(table.shape()), id -> LakeRows.value(row, approved.get(id)));
  }

  private void assertSame(String what, List<Object> actual, List<Object> expected) {
    LakeRows.assertSame(what + " of " + name, actual, expected);
  }

  private static <T> List<Object> map(Collection<T> items, Function<T, Object> function) {
    return new ArrayList<>(items.stream().map(function).toList());
  }

  private static boolean isDeleted(Record row) {
    return Boolean.TRUE.equals(row.getField("_deleted"));
  }

  private static long order(Record row) {
    return (Long) row.getField("_commit_order");
  }

  private static long from(Record row) {
    return LakeRows.micros(row, "_valid_from");
  }

  private static Long to(Record row) {
    return LakeRows.micros(row, "_valid_to");
  }

  private static long end(Record row) {
    return Objects.requireNonNullElse(to(row), Long.MAX_VALUE);
  }
}
