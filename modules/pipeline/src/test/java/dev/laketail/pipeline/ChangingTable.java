package dev.laketail.pipeline;

import dev.laketail.core.Op;
import dev.laketail.core.TableName;
import dev.laketail.core.ValueType;
import dev.laketail.pipeline.Field.Role;
import dev.laketail.pipeline.SimulatedTable.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A heap like {@link SimulatedTable} whose columns change. A row maps the ids of fields to what is
 * not NULL, and keeps the values of dropped columns until it is updated.
 */
final class ChangingTable {
  static final int SLOTS = 36;
  static final int ID = 0;
  static final int CODE = 1;
  static final int ZONE = 2;
  static final int SEEN = 3;
  static final int PARENT = 4;
  static final int SECRET = 5;
  static final int BODY = 6;
  static final List<Field> FIRST_FIELDS =
      List.of(
          new Field(ID, "id", ValueType.INT, Role.UNIQUE, 0),
          new Field(CODE, "code", ValueType.LONG, Role.UNIQUE, 0),
          new Field(ZONE, "zone", ValueType.INT, Role.PLAIN, 0),
          new Field(SEEN, "seen", ValueType.INT, Role.PLAIN, 0),
          new Field(PARENT, "parent", ValueType.INT, Role.PARENT, 0),
          new Field(SECRET, "secret", ValueType.STRING, Role.EXCLUDED, 0),
          new Field(BODY, "body", ValueType.STRING, Role.LARGE, 0),
          new Field(7, "email", ValueType.STRING, Role.HASHED, 0),
          new Field(8, "ratio", ValueType.FLOAT, Role.PLAIN, 0),
          new Field(9, "price", ValueType.decimal(6, 2), Role.PLAIN, 0));

  /**
   * An entry of the log.
   *
   * @param op null if it only tells of the shape, or with {@code before} of a cascade's value
   */
  record Event(Shape shape, Op op, byte[] before, byte[] after) {}

  final TableName name;
  final TableSettings settings;
  final List<Shape> shapes = new ArrayList<>();
  final boolean withRawValues;

  /** Whether another table's foreign key refers to its id. */
  boolean isReferenced;

  private final List<Map<Integer, Object>> slots =
      new ArrayList<>(Collections.nCopies(SLOTS, null));
  private final Random random;

  ChangingTable(String name, Kind kind, TableSettings settings, Random random) {
    this.name = new TableName("public", name);
    this.settings = settings;
    this.random = random;
    this.withRawValues = random.nextInt(3) == 0;
    List<Field> fields =
        FIRST_FIELDS.stream()
            .filter(each -> !each.isProtected() || !settings.hash().isEmpty())
            .toList();
    shapes.add(new Shape(this.name, 0, fields, ids(kind.key), ids(kind.identity), 0, 0, true));
    for (int i = 0; i < SLOTS / 2; i++) {
      insert(new ArrayList<>());
    }
  }

  Shape shape() {
    return shapes.get(shapes.size() - 1);
  }

  Shape signedAs(String signature) {
    return shapes.get(Integer.parseInt(signature));
  }

  /** The key of silver and history. */
  List<Integer> keyIn(Shape shape) {
    return settings.key().isEmpty() ? shape.key() : List.of(ID);
  }

  /** Every field that it has had, as it last was. */
  Map<Integer, Field> allFields() {
    Map<Integer, Field> all = new HashMap<>();
    shapes.forEach(shape -> shape.fields().forEach(field -> all.put(field.id(), field)));
    return all;
  }

  List<Map<Integer, Object>> rows(int fromSlot, int toSlot) {
    return slots.subList(fromSlot, toSlot == SLOTS ? slots.size() : toSlot).stream()
        .filter(Objects::nonNull)
        .toList();
  }

  List<Map<Integer, Object>> rows() {
    return rows(0, SLOTS);
  }

  /** Changes every row without the log, and deletes it for null. */
  void rewrite(UnaryOperator<Map<Integer, Object>> change) {
    slots.replaceAll(row -> row == null ? null : change.apply(row));
  }

  /** Inserts a row with these values, beyond the slots that random changes use. */
  Event insert(long id, long parent) {
    Map<Integer, Object> row = Map.of(ID, id, CODE, id, PARENT, parent);
    slots.add(row);
    return new Event(shape(), Op.INSERT, null, shape().cells(row, any -> true));
  }

  Event delete(long id) {
    rewrite(row -> row.get(ID).equals(id) ? null : row);
    return new Event(shape(), Op.DELETE, oldRow(Map.of(ID, id, CODE, id)), null);
  }

  static Map<Integer, Object> with(Map<Integer, Object> row, int field, Object value) {
    Map<Integer, Object> next = new HashMap<>(row);
    next.compute(field, (any, old) -> value);
    return next;
  }

  void change(List<Event> events) {
    int choice = random.nextInt(200);
    if (choice == 0 && !isReferenced) {
      Collections.fill(slots, null);
      events.add(new Event(shape(), Op.TRUNCATE, null, null));
    } else if (rows().size() < 2 || (choice < 60 && rows().size() < SLOTS - 6)) {
      insert(events);
    } else if (choice < 80) {
      events.add(new Event(shape(), Op.DELETE, oldRow(slots.set(pick(true), null)), null));
    } else if (choice < 100 && shape().identity().isEmpty() && !keyIn(shape()).isEmpty()) {
      swapKeys(events);
    } else {
      int slot = pick(true);
      update(slot, changed(slots.get(slot), any -> random.nextInt(6) == 0), events);
    }
  }

  private void insert(List<Event> events) {
    Map<Integer, Object> row =
        keyIn(shape()).isEmpty() && !rows().isEmpty() && random.nextBoolean()
            ? changed(slots.get(pick(true)), any -> false)
            : changed(Map.of(), any -> true);
    slots.set(pick(false), row);
    events.add(new Event(shape(), Op.INSERT, null, shape().cells(row, any -> true)));
  }

  private void swapKeys(List<Event> events) {
    int first = pick(true);
    int second = pick(true);
    if (first != second) {
      int key = keyIn(shape()).get(0);
      Map<Integer, Object> one = changed(slots.get(first), any -> false);
      Map<Integer, Object> other = changed(slots.get(second), any -> false);
      update(first, with(one, key, other.get(key)), events);
      update(second, with(other, key, one.get(key)), events);
    }
  }

  private Map<Integer, Object> changed(Map<Integer, Object> old, Predicate<Field> changes) {
    Map<Integer, Object> row = new HashMap<>();
    for (Field field : shape().fields()) {
      row.compute(field.id(), (id, none) -> changes.test(field) ? valueFor(field) : old.get(id));
    }
    return row;
  }

  private Object valueFor(Field field) {
    if (field.role() == Role.PARENT) {
      return field.value(random.nextInt(isReferenced ? 6 : SLOTS));
    }
    while (field.role() == Role.UNIQUE) {
      Object value = field.value(random.nextInt(SLOTS + 8));
      if (rows().stream().noneMatch(row -> value.equals(row.get(field.id())))) {
        return value;
      }
    }
    return field.anyValue(random, withRawValues);
  }

  private void update(int slot, Map<Integer, Object> row, List<Event> events) {
    Map<Integer, Object> old = slots.get(slot);
    Predicate<Integer> differs = id -> !Objects.equals(old.get(id), row.get(id));
    boolean sendsOld =
        shape().identity().isEmpty() || shape().identity().stream().anyMatch(differs);
    Predicate<Field> sent =
        field ->
            field.role() != Role.LARGE || !row.containsKey(field.id()) || differs.test(field.id());
    events.add(
        new Event(shape(), Op.UPDATE, sendsOld ? oldRow(old) : null, shape().cells(row, sent)));
    slots.set(pick(false), row);
    slots.set(slot, null);
  }

  private byte[] oldRow(Map<Integer, Object> row) {
    List<Integer> identity = shape().identity();
    return shape().cells(row, field -> identity.isEmpty() || identity.contains(field.id()));
  }

  private int pick(boolean taken) {
    int[] fit = IntStream.range(0, SLOTS).filter(i -> (slots.get(i) != null) == taken).toArray();
    return fit[random.nextInt(fit.length)];
  }

  private static List<Integer> ids(List<String> names) {
    return names.stream().map(name -> name.equals("id") ? ID : CODE).toList();
  }
}
