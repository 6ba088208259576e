package dev.laketail.pipeline.derive;

import dev.laketail.pipeline.schema.Place;
import java.util.List;

/**
 * How the changes from a place on name their rows. Columns go by their slots.
 *
 * @param key empty for a multiset
 * @param identity the columns by which a change names its old row; empty for all of them
 * @param retired those that a multiset's rows are no longer told apart by
 * @param declared whether only the settings say that the key is unique
 */
public record Keying(
    Place from,
    List<Integer> key,
    List<Integer> identity,
    List<Integer> retired,
    boolean declared) {

  /** Whether every change names its row by a key that is unique at every moment. */
  public boolean findsRowsByKey() {
    return !key.isEmpty() && key.equals(identity);
  }

  boolean isMultiset() {
    return key.isEmpty();
  }

  boolean needsAliases() {
    return !key.isEmpty() && !identity.isEmpty() && !findsRowsByKey();
  }

  public boolean isLike(Keying other) {
    return equals(new Keying(from, other.key, other.identity, other.retired, other.declared));
  }
}
