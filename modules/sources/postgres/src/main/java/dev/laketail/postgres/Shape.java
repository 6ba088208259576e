package dev.laketail.postgres;

import dev.laketail.core.TableName;
import dev.laketail.core.ValueType;
import dev.laketail.core.source.Definition;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A table's columns and keys at one place in the log, by the numbers that the server gave them.
 *
 * @param lastNumber the highest number given so far, also to a column that is gone
 */
record Shape(List<Member> columns, int lastNumber, List<Integer> key, List<Integer> identity) {

  /**
   * One column. All but its number, name and type are as the last audit saw them.
   *
   * @param version as in {@link Column}; zero if no audit has seen the column
   * @param formula as in {@link Column}
   * @param printing a digest of what decides how its values are printed
   */
  record Member(
      int number, String name, ValueType type, long version, long formula, long printing) {
    Member as(String otherName, ValueType otherType) {
      return new Member(number, otherName, otherType, version, formula, printing);
    }

    SourceColumn describe() {
      return new SourceColumn(name, type);
    }
  }

  @Nullable Member find(int number) {
    return columns.stream().filter(column -> column.number() == number).findAny().orElse(null);
  }

  List<Integer> numbers() {
    return columns.stream().map(Member::number).toList();
  }

  List<SourceColumn> describeColumns() {
    return columns.stream().map(Member::describe).toList();
  }

  /** A key goes with any of its columns. */
  Shape withKeys(List<Integer> newKey, List<Integer> newIdentity) {
    List<Integer> kept = numbers().containsAll(newIdentity) ? newIdentity : List.of();
    return new Shape(columns, lastNumber, numbers().containsAll(newKey) ? newKey : kept, kept);
  }

  boolean hasKeysOf(Shape other) {
    return key.equals(other.key) && identity.equals(other.identity);
  }

  /** Returns null if the lake would see no difference from the earlier shape. */
  @Nullable Definition since(Shape earlier, TableName table, long estimatedRows) {
    boolean same =
        hasKeysOf(earlier)
            && numbers().equals(earlier.numbers())
            && describeColumns().equals(earlier.describeColumns());
    return same ? null : tracedFrom(earlier, table, estimatedRows);
  }

  Definition tracedFrom(Shape earlier, TableName table, long estimatedRows) {
    Map<String, String> formerNames = new HashMap<>();
    for (Member column : columns) {
      Member former = earlier.find(column.number());
      if (former != null) {
        formerNames.put(column.name(), former.name());
      }
    }
    SourceTable described =
        Table.describe(table, describeColumns(), names(key), names(identity), estimatedRows);
    return new Definition(described, formerNames, true);
  }

  private List<String> names(List<Integer> numbers) {
    return numbers.stream().map(number -> Objects.requireNonNull(find(number)).name()).toList();
  }
}
