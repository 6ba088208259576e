package dev.laketail.pipeline;

import static dev.laketail.pipeline.ChangingTable.ID;
import static dev.laketail.pipeline.ChangingTable.PARENT;

import dev.laketail.core.RowBuilder;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.pipeline.ChangingTable.Event;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Two tables and their log. Deletes cascade from outside to the middle one, and from there to the
 * other. Its monitor guards the tables too.
 */
final class ChangingDatabase {
  /** What may happen besides logged writes. */
  enum Weather {
    STILL,
    /** Schemas change, and the log still tells every value. */
    CALM,
    ROUGH
  }

  /** A transaction, and every table after it. */
  record Commit(
      Stamp stamp,
      List<Event> events,
      Map<TableName, Shape> shapes,
      Map<TableName, List<Map<Integer, Object>>> rows) {}

  final ChangingTable leaf;
  final ChangingTable middle;
  final List<Commit> log = new ArrayList<>();

  /** The tables that the lake has. Only they are altered, since settings go by the first names. */
  final Set<TableName> entered = new HashSet<>();

  /** The log up to this order is gone. */
  long purged;

  /** The order from which this is another database. */
  long foreignSince;

  private final Random random;
  private Weather weather = Weather.STILL;
  private int spontaneous;
  private long micros = 1_800_000_000_000_000L;

  ChangingDatabase(ChangingTable leaf, ChangingTable middle, Random random) {
    this.leaf = leaf;
    this.middle = middle;
    this.random = random;
    middle.isReferenced = true;
    append(List.of());
  }

  List<ChangingTable> tables() {
    return List.of(leaf, middle);
  }

  ChangingTable table(TableName name) {
    return name.equals(leaf.name) ? leaf : middle;
  }

  synchronized long headOrder() {
    return 10L * log.size();
  }

  synchronized long now() {
    return ++micros;
  }

  /** Commits some transactions now, and more at random moments while the pipeline works. */
  synchronized void write(Weather next, int atOnce, int later) {
    weather = next;
    spontaneous = later;
    for (int i = 0; i < atOnce; i++) {
      transact();
    }
  }

  synchronized void meanwhile(int most) {
    for (int i = random.nextInt(most + 1); i > 0 && spontaneous > 0; i--, spontaneous--) {
      transact();
    }
  }

  synchronized void alter(ChangingTable table, Function<Alteration, Shape> statement) {
    List<Event> events = new ArrayList<>();
    alter(table, statement, events);
    append(events);
  }

  synchronized void alterUnannounced(ChangingTable table, Consumer<Alteration> statement) {
    Alteration alteration = new Alteration(table, random);
    statement.accept(alteration);
    alteration.finish();
    append(List.of());
  }

  /** A statement that follows a logged change in its transaction. */
  synchronized void alterAfter(Event change, Consumer<Alteration> statement) {
    Alteration alteration = new Alteration(table(change.shape().table()), random);
    statement.accept(alteration);
    append(List.of(change, new Event(alteration.finish(), null, null, null)));
  }

  synchronized void commit(Event... events) {
    append(List.of(events));
  }

  synchronized void deleteParent(long parent) {
    List<Event> events = new ArrayList<>();
    cascade(parent, true, events);
    append(events);
  }

  /** Changes rows, and leaves no trace. */
  synchronized void writeSilently(ChangingTable table) {
    for (int i = random.nextInt(8); i >= 0; i--) {
      table.change(new ArrayList<>());
    }
    append(List.of());
  }

  synchronized void loseLog() {
    append(List.of());
    purged = headOrder();
  }

  synchronized void becomeAnother() {
    tables().forEach(table -> new Alteration(table, random).replaceTable());
    loseLog();
    foreignSince = purged;
  }

  private void transact() {
    List<Event> events = new ArrayList<>();
    ChangingTable table = random.nextInt(3) == 0 ? middle : leaf;
    boolean rough = weather == Weather.ROUGH;
    int choice = random.nextInt(16);
    if (choice < 3 && weather != Weather.STILL && entered.contains(table.name)) {
      boolean amidWrites = rough && choice == 0;
      change(amidWrites ? 3 : 0, events);
      alter(table, alteration -> alteration.any(rough), events);
      change(amidWrites ? 3 : 0, events);
    } else if (choice == 3 && rough) {
      cascade(random.nextInt(6), random.nextBoolean(), events);
    } else {
      change(1 + random.nextInt(random.nextInt(10) == 0 ? 50 : 5), events);
    }
    append(events);
  }

  private void change(int count, List<Event> events) {
    for (int i = 0; i < count; i++) {
      ChangingTable table = random.nextInt(3) == 0 ? middle : leaf;
      if (table.shape().exists()) {
        table.change(events);
      }
    }
  }

  /** Unless it is announced, only the audit or the table's next change tells of it. */
  private void alter(
      ChangingTable table, Function<Alteration, Shape> statement, List<Event> events) {
    Shape next = statement.apply(new Alteration(table, random));
    if (random.nextBoolean()) {
      events.add(new Event(next, null, null, null));
    }
  }

  private void cascade(long parent, boolean deletes, List<Event> events) {
    Set<Object> deleted = new HashSet<>();
    middle.rewrite(
        row -> {
          if (!row.get(PARENT).equals(parent)) {
            return row;
          }
          if (deletes) {
            deleted.add(row.get(ID));
          }
          return deletes ? null : ChangingTable.with(row, PARENT, (parent + 1) % 6);
        });
    leaf.rewrite(row -> deleted.contains(row.get(PARENT)) ? null : row);
    for (long value : deletes ? List.of(parent) : List.of(parent, (parent + 1) % 6)) {
      events.add(new Event(middle.shape(), null, new RowBuilder().addLong(value).build(), null));
    }
  }

  private void append(List<Event> events) {
    Map<TableName, Shape> shapes = new HashMap<>();
    Map<TableName, List<Map<Integer, Object>>> rows = new HashMap<>();
    for (ChangingTable table : tables()) {
      shapes.put(table.name, table.shape());
      rows.put(table.name, table.rows());
    }
    long order = headOrder() + 10;
    log.add(new Commit(new Stamp(order, now(), "at " + order), events, shapes, rows));
  }
}
