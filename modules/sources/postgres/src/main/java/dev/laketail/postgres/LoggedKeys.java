package dev.laketail.postgres;

import dev.laketail.core.Op;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Places a change of key or replica identity in the log, by the flags of a Relation message. */
final class LoggedKeys {
  private LoggedKeys() {}

  /** Whether the message's updates and deletes name their rows as a table of this shape expects. */
  static boolean namesRows(Tracing tracing, Shape shape) {
    return tracing.message().hasWholeOldRows()
        || (!shape.identity().isEmpty() && same(tracing.identity(), shape.identity()));
  }

  /**
   * Returns the shape with the keys that the message shows. What it does not show for certain, such
   * as a primary key under FULL, is left to the audit.
   *
   * @param catalog reads the table as it is now, if it still exists
   */
  static Shape place(
      Tracing tracing, Shape shape, boolean partitioned, Op op, Supplier<Optional<Table>> catalog) {
    List<Integer> flagged = tracing.identity();
    boolean byDefault = tracing.message().replicaIdentity() == 'd';
    // A partition may have a primary key of its own.
    boolean otherKey = byDefault && !partitioned && !same(flagged, shape.key());
    boolean otherIdentity =
        !same(flagged, shape.identity()) && (op != Op.INSERT || !shape.identity().isEmpty());
    if (tracing.message().hasWholeOldRows()
        || (flagged.isEmpty() && (!byDefault || shape.identity().isEmpty()))
        || !(otherKey || otherIdentity)) {
      return shape;
    }
    Optional<Table> now = catalog.get();
    List<Integer> keyNow = now.map(table -> table.numbers(table.key())).orElse(List.of());
    List<Integer> identityNow = now.map(t -> t.numbers(t.identity())).orElse(List.of());
    // A key may also have a generated column, which the message leaves out.
    boolean complete =
        !partitioned
            && shape.columns().size() == tracing.numbers().size()
            && now.map(table -> table.unlogged().isEmpty()).orElse(true);
    if (!complete && !same(flagged, identityNow)) {
      return shape;
    }
    if (flagged.isEmpty()) {
      return shape.withKeys(identityNow.isEmpty() ? keyNow : List.of(), List.of());
    }
    List<Integer> identity =
        Stream.of(shape.key(), identityNow, keyNow)
            .filter(known -> same(known, flagged))
            .findFirst()
            .orElse(flagged);
    return shape.withKeys(byDefault || shape.key().isEmpty() ? identity : shape.key(), identity);
  }

  private static boolean same(List<Integer> some, List<Integer> others) {
    return Set.copyOf(some).equals(Set.copyOf(others));
  }
}
