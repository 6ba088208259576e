package dev.laketail.postgres;

import dev.laketail.postgres.Column.Generation;
import dev.laketail.postgres.Lineage.Candidate;
import dev.laketail.postgres.Lineage.Reading;
import dev.laketail.postgres.Lineage.Sent;
import dev.laketail.postgres.RelationMessage.Field;
import dev.laketail.postgres.Shape.Member;
import dev.laketail.postgres.Signature.Doubt;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A Relation message, traced to the columns of a table.
 *
 * @param numbers the column of each field
 * @param certain whether the message can be read in no other way
 * @param catalog the table's columns by number, also the dropped ones; none if it is gone
 * @param formulas for the generated columns that the message lacks and that can be computed
 */
record Tracing(
    RelationMessage message,
    List<Integer> numbers,
    boolean certain,
    Map<Integer, Column> catalog,
    Map<Integer, Formula> formulas) {

  /**
   * Returns null if the message fits no columns that the table can have had.
   *
   * @param attached whether the relation still is the table or a partition of it
   * @param storedColumns whether the log has stored generated columns
   */
  static @Nullable Tracing of(
      Connection connection,
      Catalog catalog,
      RelationMessage message,
      Signature signature,
      boolean attached,
      Sent storedColumns,
      long xid)
      throws SQLException {
    List<Long> relations = List.of(signature.oid(), message.oid());
    Map<Long, List<Column>> read = catalog.columns(connection, relations);
    Map<Integer, Column> now = new TreeMap<>();
    read.getOrDefault(signature.oid(), List.of()).forEach(each -> now.put(each.number(), each));
    List<Column> own = attached ? read.getOrDefault(message.oid(), List.of()) : List.of();
    List<Candidate> candidates = candidates(message, signature.shape(), now, storedColumns);
    boolean ordered = order(candidates, signature, message, own);
    Reading reading =
        Lineage.of(message.columns(), candidates, signature.shape().lastNumber(), xid);
    if (reading == null && signature.doubt() == Doubt.GUESSED) {
      // An earlier guess has dropped or added some column too soon.
      Shape guessed = new Shape(signature.shape().columns(), 0, List.of(), List.of());
      candidates = candidates(message, guessed, now, storedColumns);
      order(candidates, signature, message, own);
      reading = Lineage.of(message.columns(), candidates, signature.scope().lastColumn(), xid);
      ordered = false;
    }
    if (reading == null) {
      return null;
    }
    Map<String, Integer> fieldsByName = new HashMap<>();
    for (int field = 0; field < reading.numbers().size(); field++) {
      Column column = now.get(reading.numbers().get(field));
      if (column != null) {
        fieldsByName.put(column.name(), field);
      }
    }
    Map<Integer, Formula> formulas = new HashMap<>();
    for (Column column : own) {
      if (column.computable() && !fieldsByName.containsKey(column.name())) {
        Formula formula = Formula.read(connection, message.oid(), column, fieldsByName);
        now.values().stream()
            .filter(root -> formula != null && root.name().equals(column.name()))
            .forEach(root -> formulas.put(root.number(), formula));
      }
    }
    if (!formulas.isEmpty() && !read.equals(catalog.columns(connection, relations))) {
      // An expression is printed with the names of the moment, which have just changed.
      return of(connection, catalog, message, signature, attached, storedColumns, xid);
    }
    boolean certain = reading.certain() && ordered && !own.isEmpty();
    return new Tracing(message, reading.numbers(), certain, now, formulas);
  }

  /** Returns the shape that the message shows, with the generated columns that it leaves out. */
  Shape shapeAfter(Shape known, long xid) {
    int last = Math.max(known.lastNumber(), numbers.stream().max(Integer::compare).orElse(0));
    Map<Integer, Member> columns = new TreeMap<>();
    for (int i = 0; i < numbers.size(); i++) {
      int number = numbers.get(i);
      Field field = message.fields().get(i);
      Member member = known.find(number);
      Column now = catalog.get(number);
      columns.put(
          number,
          member == null
              ? new Member(
                  number, field.name(), field.codec().type(), 0, now == null ? 0 : now.formula(), 0)
              : member.as(field.name(), field.codec().type()));
    }
    Set<String> taken = new HashSet<>(message.fields().stream().map(Field::name).toList());
    for (Member member : generated(known, last, xid)) {
      Column now = catalog.get(member.number());
      // The log does not tell what it was called.
      String name =
          now == null || now.dropped() || taken.contains(now.name()) ? member.name() : now.name();
      if (!columns.containsKey(member.number()) && taken.add(name)) {
        columns.put(member.number(), member.as(name, member.type()));
      }
    }
    return new Shape(List.copyOf(columns.values()), last, List.of(), List.of())
        .withKeys(known.key(), known.identity());
  }

  /** Whether a shape lacks a column that still exists, for want of a name that it can have had. */
  boolean lacksColumn(Shape shape) {
    return catalog.values().stream()
        .filter(column -> !column.dropped() && column.number() <= shape.lastNumber())
        .anyMatch(column -> shape.find(column.number()) == null);
  }

  /** Returns the columns by which the message names a row, unless it has whole old rows. */
  List<Integer> identity() {
    return IntStream.range(0, numbers.size())
        .filter(field -> message.fields().get(field).identifies())
        .mapToObj(numbers::get)
        .sorted()
        .toList();
  }

  /** Returns null unless the catalog still has the expression that gave a column its values. */
  @Nullable Formula formulaOf(Member member, long xid) {
    Column now = catalog.get(member.number());
    return now != null && (now.formula() == member.formula() || now.seemsWrittenBy(xid))
        ? formulas.get(member.number())
        : null;
  }

  /** Returns the generated columns that the table had, with those that still exist first. */
  private List<Member> generated(Shape known, int last, long xid) {
    List<Member> members = new ArrayList<>();
    for (Column now : catalog.values()) {
      if (now.number() > known.lastNumber() && now.number() < last && now.formula() != 0) {
        members.add(new Member(now.number(), now.name(), now.codec().type(), 0, now.formula(), 0));
      }
    }
    for (Member member : known.columns().stream().filter(c -> c.formula() != 0).toList()) {
      Column now = catalog.get(member.number());
      if (now != null && !now.dropped()) {
        members.add(0, member);
      } else if (now == null || !now.seemsWrittenBy(xid)) {
        members.add(member);
      }
    }
    return members;
  }

  private static List<Candidate> candidates(
      RelationMessage message, Shape known, Map<Integer, Column> now, Sent storedColumns) {
    List<Candidate> candidates = new ArrayList<>();
    for (Member was : known.columns()) {
      Column column = now.get(was.number());
      Sent sent = column == null ? Sent.ALWAYS : sent(column, storedColumns);
      boolean wasGenerated = was.formula() != 0 && (column == null || column.formula() == 0);
      candidates.add(new Candidate(was.number(), was, column, wasGenerated ? Sent.PERHAPS : sent));
    }
    for (Column column : now.values()) {
      if (column.number() > known.lastNumber() && known.find(column.number()) == null) {
        candidates.add(new Candidate(column.number(), null, column, sent(column, storedColumns)));
      }
    }
    if (now.isEmpty()) {
      // The table is gone, and each name that it was not known to have may be a new column's.
      List<String> names = known.columns().stream().map(Member::name).toList();
      int number = known.numbers().stream().reduce(known.lastNumber(), Math::max);
      for (Field field : message.fields()) {
        if (!names.contains(field.name())) {
          candidates.add(new Candidate(++number, null, null, Sent.ALWAYS));
        }
      }
    }
    return candidates;
  }

  private static Sent sent(Column column, Sent storedColumns) {
    if (column.generation() == Generation.NONE) {
      return Sent.ALWAYS;
    }
    return column.generation() == Generation.STORED ? storedColumns : Sent.NEVER;
  }

  /**
   * Sorts the candidates as the relation has them, and returns whether that order is certain. The
   * catalog does not say which of its root's columns a partition's dropped one was.
   */
  private static boolean order(
      List<Candidate> candidates, Signature signature, RelationMessage message, List<Column> own) {
    candidates.sort(Comparator.comparingInt(Candidate::number));
    if (message.oid() == signature.oid()) {
      return true;
    }
    List<Integer> signed = signature.orders().getOrDefault(message.oid(), List.of());
    candidates.sort(
        Comparator.comparing(each -> signed.indexOf(each.number()), Integer::compareUnsigned));
    List<String> names = own.stream().filter(c -> !c.dropped()).map(Column::name).toList();
    boolean agrees =
        candidates.stream().filter(c -> !c.isGone()).map(Tracing::nameNow).toList().equals(names);
    if (!agrees && !own.isEmpty()) {
      candidates.sort(
          Comparator.comparing(each -> names.indexOf(nameNow(each)), Integer::compareUnsigned));
    }
    return signature.scope().leaves().contains(message.oid())
        ? agrees
        : candidates.stream().noneMatch(Candidate::isGone);
  }

  private static String nameNow(Candidate candidate) {
    return candidate.now() == null ? "" : candidate.now().name();
  }
}
