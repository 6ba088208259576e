package dev.laketail.pipeline;

import static dev.laketail.pipeline.ChangingTable.FIRST_FIELDS;
import static dev.laketail.pipeline.ChangingTable.ID;
import static dev.laketail.pipeline.ChangingTable.PARENT;
import static dev.laketail.pipeline.ChangingTable.with;

import dev.laketail.core.ValueType;
import dev.laketail.pipeline.Field.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** One statement that gives a {@link ChangingTable} its next shape. */
final class Alteration {
  private static final List<ValueType> TYPES =
      List.of(ValueType.INT, ValueType.FLOAT, ValueType.STRING, ValueType.decimal(6, 2));

  private final ChangingTable table;
  private final Random random;
  private final List<Field> fields;
  private List<Integer> key;
  private List<Integer> identity;
  private int rewrites;
  private int generation;
  private boolean exists = true;

  Alteration(ChangingTable table, Random random) {
    Shape old = table.shape();
    this.table = table;
    this.random = random;
    this.fields = new ArrayList<>(old.fields());
    this.key = old.key();
    this.identity = old.identity();
    this.rewrites = old.rewrites();
    this.generation = old.generation();
  }

  /** Only with {@code rough} may rows get other values by it. */
  Shape any(boolean rough) {
    switch (random.nextInt(rough ? 15 : 9)) {
      case 0, 1 -> add(newName());
      case 2 -> on(field -> true, field -> put(field.named(newName())));
      case 3 -> swapNames();
      case 4 -> on(this::mayDrop, fields::remove);
      case 5 -> on(this::mayDrop, this::dropAndAddAgain);
      case 6, 7 -> on(field -> wider(field.type()) != null, this::widen);
      case 8 -> changeKey();
      case 9 -> addWithDefault();
      case 10, 11 -> on(this::mayRetype, this::retype);
      case 12 -> addKey();
      default -> writeUnlogged();
    }
    return finish();
  }

  Shape dropTable() {
    exists = false;
    return finish();
  }

  /** Another table takes the name, with other rows and perhaps another column. */
  Shape replaceTable() {
    generation++;
    writeUnlogged();
    if (random.nextBoolean()) {
      addWithDefault();
    }
    return finish();
  }

  Shape finish() {
    table.shapes.add(
        new Shape(
            table.name, table.shapes.size(), fields, key, identity, rewrites, generation, exists));
    return table.shape();
  }

  Field add(String name) {
    ValueType type = TYPES.get(random.nextInt(TYPES.size()));
    boolean large = type.equals(ValueType.STRING) && random.nextBoolean();
    return add(name, type, large ? Role.LARGE : Role.PLAIN);
  }

  private Field add(String name, ValueType type, Role role) {
    Field field = new Field(FIRST_FIELDS.size() + table.shapes.size(), name, type, role, 0);
    // In another table, a column that stands where a protected one did would be held back.
    boolean replaces = generation > table.shape().generation();
    fields.add(replaces ? fields.size() : random.nextInt(fields.size() + 1), field);
    return field;
  }

  private void addWithDefault() {
    Field field = add(newName());
    rewrite(row -> with(row, field.id(), field.value(2)));
  }

  private void dropAndAddAgain(Field old) {
    fields.remove(old);
    if (mayPassOnName(old)) {
      add(old.name());
    }
  }

  private void swapNames() {
    Predicate<Field> fits = Alteration::mayPassOnName;
    on(
        fits,
        one ->
            on(
                fits.and(other -> other.id() != one.id()),
                other -> swapNames(one.id(), other.id())));
  }

  void swapNames(int one, int other) {
    put(table.shape().field(one).named(table.shape().field(other).name()));
    put(table.shape().field(other).named(table.shape().field(one).name()));
  }

  void drop(String name) {
    fields.removeIf(field -> field.name().equals(name));
  }

  void identifyBy(int field) {
    identity = List.of(field);
  }

  void rewrite(UnaryOperator<Map<Integer, Object>> change) {
    table.rewrite(change);
    rewrites++;
  }

  private void widen(Field old) {
    put(new Field(old.id(), old.name(), wider(old.type()), old.role(), old.retypes()));
  }

  private static ValueType wider(ValueType type) {
    return switch (type.kind()) {
      case INT -> ValueType.LONG;
      case FLOAT -> ValueType.DOUBLE;
      case DECIMAL -> ValueType.decimal(Math.min(38, type.precision() + 7), type.scale());
      default -> null;
    };
  }

  /** A cast to text, or to a number with USING. */
  private void retype(Field old) {
    boolean wasText = old.type().equals(ValueType.STRING);
    Role role = old.role() == Role.LARGE ? Role.PLAIN : old.role();
    ValueType type = wasText ? ValueType.LONG : ValueType.STRING;
    put(new Field(old.id(), old.name(), type, role, old.retypes() + 1));
    table.rewrite(
        row -> {
          Object value = row.get(old.id());
          if (value == null || !wasText) {
            return with(row, old.id(), value == null ? null : value.toString());
          }
          String text = (String) value;
          return with(
              row, old.id(), role == Role.UNIQUE ? Long.parseLong(text) : (long) text.length());
        });
  }

  private void changeKey() {
    boolean needsKey =
        table.settings.key().isEmpty()
            && (table.settings.softDeletes() || !table.settings.ignore().isEmpty());
    if (table.isReferenced) {
      return;
    }
    if (random.nextInt(4) == 0 && !needsKey) {
      key = List.of();
      identity = List.of();
      return;
    }
    on(this::isUnique, field -> key = List.of(field.id()));
    identity = random.nextInt(4) == 0 ? List.of() : key;
    if (random.nextInt(4) == 0 && !key.isEmpty()) {
      on(this::isUnique, field -> identity = List.of(field.id()));
    }
  }

  void addKey() {
    if (!table.isReferenced) {
      Field serial = add(newName(), ValueType.LONG, Role.UNIQUE);
      int[] next = {0};
      rewrite(row -> with(row, serial.id(), serial.value(next[0]++)));
      key = List.of(serial.id());
      identity = key;
    }
  }

  private void writeUnlogged() {
    for (int i = random.nextInt(12); i >= 0; i--) {
      table.change(new ArrayList<>());
    }
    rewrites++;
  }

  private boolean isUnique(Field field) {
    List<Map<Integer, Object>> rows = table.rows();
    return field.role() == Role.UNIQUE
        && rows.stream().map(row -> row.get(field.id())).distinct().count() == rows.size();
  }

  /** The settings would mean any other column that took such a name. */
  private static boolean mayPassOnName(Field field) {
    return !Set.of("id", "zone", "seen", "secret", "email").contains(field.name());
  }

  private boolean mayDrop(Field field) {
    return field.id() != ID
        && field.id() != PARENT
        && !key.contains(field.id())
        && !identity.contains(field.id());
  }

  private boolean mayRetype(Field field) {
    return !field.isProtected()
        && field.id() != PARENT
        && !(field.id() == ID && table.isReferenced);
  }

  private String newName() {
    return "c" + table.shapes.size();
  }

  private void put(Field next) {
    fields.replaceAll(field -> field.id() == next.id() ? next : field);
  }

  private void on(Predicate<Field> fits, Consumer<Field> action) {
    List<Field> fitting = fields.stream().filter(fits).toList();
    if (!fitting.isEmpty()) {
      action.accept(fitting.get(random.nextInt(fitting.size())));
    }
  }
}
