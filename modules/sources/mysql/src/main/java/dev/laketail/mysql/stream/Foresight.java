package dev.laketail.mysql.stream;

import dev.laketail.mysql.catalog.Column;
import dev.laketail.mysql.catalog.Reshaping;
import dev.laketail.mysql.catalog.Signature;
import dev.laketail.mysql.statement.Alter;
import dev.laketail.mysql.statement.Alter.Trait;
import dev.laketail.mysql.statement.Effect;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What lies between a place in the log and a table's present. The catalog knows the type of every
 * column that no statement on the way defines again, and shows whether they were all read rightly.
 *
 * @param later the table's redefinitions
 * @param present null if the catalog shows no such table
 */
record Foresight(List<Effect> later, @Nullable Signature present) {

  /** Adds what the catalog knows to what statements tell. Returns null if the two disagree. */
  @Nullable Signature complete(Signature stated) {
    Signature shape = stated;
    int[] unchangedAt = IntStream.range(0, stated.columns().size()).toArray();
    for (Alter alter : alters()) {
      Reshaping step = Reshaping.of(shape, alter);
      if (step == null) {
        return null;
      }
      for (int i = 0; i < unchangedAt.length; i++) {
        int at = unchangedAt[i] < 0 ? -1 : step.numberOf(unchangedAt[i]);
        unchangedAt[i] = at < 0 || step.defines(at) ? -1 : at;
      }
      shape = step.after();
    }
    if (present == null || !staysSameTable()) {
      return stated;
    }
    if (!present.bearsOut(shape)) {
      return null;
    }
    if (later.isEmpty()) {
      return present;
    }
    List<Column> columns = new ArrayList<>(stated.columns());
    for (int i = 0; i < unchangedAt.length; i++) {
      if (columns.get(i).stated() && unchangedAt[i] >= 0) {
        columns.set(i, present.columns().get(unchangedAt[i]).named(columns.get(i).name()));
      }
    }
    return new Signature(columns, stated.key(), stated.rowEnd(), stated.cascades(), stated.since());
  }

  /** Returns the present columns if they have been the same all the way. */
  @Nullable Signature unchanged() {
    return staysSameTable() && alters().stream().noneMatch(Alter::changesColumns) ? present : null;
  }

  boolean has(Trait trait) {
    return alters().stream().anyMatch(alter -> alter.has(trait));
  }

  private boolean staysSameTable() {
    return alters().size() == later.size();
  }

  private List<Alter> alters() {
    return later.stream()
        .takeWhile(effect -> effect.kind() == Effect.Kind.ALTERED)
        .map(effect -> Objects.requireNonNull(effect.alter()))
        .toList();
  }
}
