package dev.laketail.pipeline;

import dev.laketail.core.Op;
import dev.laketail.core.TableName;
import dev.laketail.core.source.SourceTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** A heap of rows that move when they are updated, and the events that PostgreSQL would log. */
final class SimulatedTable {
  static final int SLOTS = 48;

  enum Kind {
    KEYED(List.of("id"), List.of("id")),
    DEFERRABLE(List.of("id"), List.of()),
    OTHER_IDENTITY(List.of("id"), List.of("code")),
    KEYLESS(List.of(), List.of());

    final List<String> key;
    final List<String> identity;

    Kind(List<String> key, List<String> identity) {
      this.key = key;
      this.identity = identity;
    }
  }

  record Event(TableName table, Op op, byte[] before, byte[] after, Item row) {}

  final Kind kind;
  final TableName name;
  int truncatePercent = 1;
  private final Item[] slots = new Item[SLOTS];
  private final Random random;
  private final boolean withRawValues;

  SimulatedTable(String name, Kind kind, Random random) {
    this.name = new TableName("public", name);
    this.kind = kind;
    this.random = random;
    this.withRawValues = random.nextBoolean();
    for (int i = 0; i < SLOTS / 2; i++) {
      insert(new ArrayList<>());
    }
  }

  SourceTable describe() {
    return new SourceTable(name, true, Item.COLUMNS, kind.key, kind.identity, List.of(), SLOTS);
  }

  List<Item> rows(int fromSlot, int toSlot) {
    return Arrays.stream(slots, fromSlot, toSlot).filter(Objects::nonNull).toList();
  }

  List<Item> rows() {
    return rows(0, SLOTS);
  }

  void change(List<Event> events) {
    int choice = random.nextInt(100);
    if (choice < truncatePercent) {
      Arrays.fill(slots, null);
      events.add(new Event(name, Op.TRUNCATE, null, null, null));
    } else if (rows().size() < 2 || (choice < 30 && rows().size() < SLOTS - 8)) {
      insert(events);
    } else if (choice < 42) {
      int slot = pick(true);
      events.add(new Event(name, Op.DELETE, oldRow(slots[slot]), null, null));
      slots[slot] = null;
    } else if (choice < 52 && kind == Kind.DEFERRABLE) {
      swapKeys(events);
    } else {
      int slot = pick(true);
      update(slot, changed(slots[slot]), events);
    }
  }

  void insert(List<Event> events) {
    Item row =
        kind == Kind.KEYLESS && !rows().isEmpty() && random.nextBoolean()
            ? slots[pick(true)]
            : new Item(free(Item::id), free(Item::code), zone(), body(), 0, amount());
    slots[pick(false)] = row;
    events.add(new Event(name, Op.INSERT, null, row.cells(true), row));
  }

  private void swapKeys(List<Event> events) {
    int first = pick(true);
    int second = pick(true);
    if (first != second) {
      Item one = slots[first];
      Item other = slots[second];
      update(first, withId(one, other.id()), events);
      update(second, withId(other, one.id()), events);
    }
  }

  private static Item withId(Item row, long id) {
    return new Item(id, row.code(), row.zone(), row.body(), row.seen(), row.amount());
  }

  private Item changed(Item row) {
    return new Item(
        random.nextInt(5) == 0 ? free(Item::id) : row.id(),
        random.nextInt(8) == 0 ? free(Item::code) : row.code(),
        random.nextInt(4) == 0 ? zone() : row.zone(),
        random.nextInt(6) == 0 ? body() : row.body(),
        random.nextBoolean() ? random.nextInt(3) : row.seen(),
        random.nextInt(4) == 0 ? amount() : row.amount());
  }

  private void update(int slot, Item row, List<Event> events) {
    Item old = slots[slot];
    boolean sendsOld =
        switch (kind) {
          case KEYED -> old.id() != row.id();
          case OTHER_IDENTITY -> old.code() != row.code();
          default -> true;
        };
    byte[] after = row.cells(!row.body().equals(old.body()));
    events.add(new Event(name, Op.UPDATE, sendsOld ? oldRow(old) : null, after, row));
    int target = pick(false);
    slots[slot] = null;
    slots[target] = row;
  }

  private byte[] oldRow(Item row) {
    return switch (kind) {
      case KEYED -> row.identityCells(0);
      case OTHER_IDENTITY -> row.identityCells(1);
      default -> row.cells(true);
    };
  }

  private int pick(boolean taken) {
    int[] fitting = IntStream.range(0, SLOTS).filter(i -> (slots[i] != null) == taken).toArray();
    return fitting[random.nextInt(fitting.length)];
  }

  private long free(ToLongFunction<Item> column) {
    while (true) {
      long value = random.nextInt(SLOTS + 8) * 1000L - 9000;
      if (rows().stream().noneMatch(row -> column.applyAsLong(row) == value)) {
        return value;
      }
    }
  }

  private String zone() {
    return new String[] {"north", "süd/ost", "", null}[random.nextInt(4)];
  }

  private String body() {
    return Integer.toString(random.nextInt(50)).repeat(random.nextBoolean() ? 1 : 200);
  }

  private Integer amount() {
    int value = random.nextInt(5) - 2;
    return value < (withRawValues ? -1 : 0) ? null : value;
  }
}
