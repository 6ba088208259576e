package dev.laketail.postgres;

import dev.laketail.core.source.SourceColumn;
import dev.laketail.postgres.Shape.Member;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Works out which columns a Relation message lists. The message has only names and types, from some
 * moment between the table's last known shape and the catalog of now. These rules always hold:
 *
 * <ul>
 *   <li>Columns keep their order, and are added in the order of their numbers.
 *   <li>A column that exists now has existed since it was added.
 *   <li>A column whose definition has not been written since the shape has its name and type.
 * </ul>
 *
 * <p>If they leave more than one reading, names, types and transaction ids pick the likeliest.
 */
final class Lineage {
  private static final int IMPOSSIBLE = -1;
  private static final int UNSEEN_CHANGE = 1;
  private static final int AGAINST_TRANSACTION_ORDER = 2;

  /** More than a drop and an add in unexpected order, as when a writer has waited for them. */
  private static final int NAME_OF_ANOTHER = 5;

  /** Whether a message lists a column that exists. */
  enum Sent {
    ALWAYS,
    PERHAPS,
    NEVER
  }

  /**
   * A column that the table may have had.
   *
   * @param was null if it was added after the shape
   * @param now null if the table is gone
   */
  record Candidate(int number, @Nullable Member was, @Nullable Column now, Sent sent) {
    boolean isGone() {
      return now == null || now.dropped();
    }
  }

  /**
   * A reading of a message.
   *
   * @param numbers the column of each field
   * @param certain whether there is no other
   */
  record Reading(List<Integer> numbers, boolean certain) {}

  /** The likeliest way to read the first fields, as a list that runs backwards. */
  private record Path(int cost, boolean unique, int number, @Nullable Path before) {
    static final Path START = new Path(0, true, 0, null);

    Path costing(int more) {
      return new Path(cost + more, unique, number, before);
    }

    static @Nullable Path better(@Nullable Path one, @Nullable Path other) {
      if (one == null || other == null) {
        return one == null ? other : one;
      }
      Path best = one.cost <= other.cost ? one : other;
      return new Path(best.cost, false, best.number, best.before);
    }
  }

  private final List<SourceColumn> fields;
  private final List<Candidate> candidates;
  private final int lastKnown;
  private final long xid;
  private final Set<String> knownNames = new HashSet<>();

  private Lineage(List<SourceColumn> fields, List<Candidate> candidates, int lastKnown, long xid) {
    this.fields = fields;
    this.candidates = candidates;
    this.lastKnown = lastKnown;
    this.xid = xid;
    candidates.forEach(each -> forms(each).forEach(form -> knownNames.add(form.name())));
  }

  /**
   * Returns null if no reading fits.
   *
   * @param candidates in the relation's order
   * @param lastKnown the shape's last number
   * @param xid the transaction that the message came in
   */
  static @Nullable Reading of(
      List<SourceColumn> fields, List<Candidate> candidates, int lastKnown, long xid) {
    Lineage lineage = new Lineage(fields, candidates, lastKnown, xid);
    Path best = lineage.upTo(lastKnown);
    for (Candidate candidate : candidates) {
      if (candidate.number() > lastKnown) {
        best = Path.better(best, lineage.upTo(candidate.number()));
      }
    }
    if (best == null) {
      return null;
    }
    List<Integer> numbers = new ArrayList<>();
    for (Path step = best; step.before() != null; step = step.before()) {
      numbers.add(0, step.number());
    }
    return new Reading(numbers, best.unique());
  }

  /** Finds the readings in which this is the last column added. {@code paths[n]} reads n fields. */
  private @Nullable Path upTo(int last) {
    @Nullable Path[] paths = new Path[fields.size() + 1];
    paths[0] = Path.START;
    for (Candidate candidate : candidates) {
      int absent = costOfAbsence(candidate, last);
      for (int n = fields.size(); n >= 0; n--) {
        Path without = absent == IMPOSSIBLE ? null : paths[n];
        Path shorter = n == 0 || candidate.number() > last ? null : paths[n - 1];
        int present = shorter == null ? IMPOSSIBLE : costOfReading(fields.get(n - 1), candidate);
        Path with =
            shorter == null || present == IMPOSSIBLE
                ? null
                : new Path(shorter.cost() + present, shorter.unique(), candidate.number(), shorter);
        paths[n] = Path.better(without == null ? null : without.costing(absent), with);
      }
    }
    return paths[fields.size()];
  }

  private int costOfAbsence(Candidate candidate, int last) {
    Column now = candidate.now();
    if (candidate.number() > last) {
      boolean due =
          now != null
              && !now.dropped()
              && candidate.sent() == Sent.ALWAYS
              && now.seemsWrittenBy(xid);
      return due ? AGAINST_TRANSACTION_ORDER : 0;
    }
    if (candidate.number() == last && last > lastKnown) {
      return IMPOSSIBLE; // That reading is counted under a lower last number.
    }
    if (candidate.sent() != Sent.ALWAYS) {
      return 0;
    }
    if (now == null) {
      return UNSEEN_CHANGE;
    }
    if (!now.dropped()) {
      return IMPOSSIBLE;
    }
    return now.seemsWrittenBy(xid) ? 0 : AGAINST_TRANSACTION_ORDER;
  }

  private int costOfReading(SourceColumn field, Candidate candidate) {
    Member was = candidate.was();
    Column now = candidate.now();
    if (candidate.sent() == Sent.NEVER) {
      return IMPOSSIBLE;
    }
    if (was != null && now != null && !now.dropped() && was.version() == now.version()) {
      return field.equals(now.describe()) ? 0 : IMPOSSIBLE;
    }
    int cost =
        now != null && now.dropped() && now.seemsWrittenBy(xid) ? AGAINST_TRANSACTION_ORDER : 0;
    List<SourceColumn> forms = forms(candidate);
    if (!forms.isEmpty() && forms.stream().noneMatch(form -> form.name().equals(field.name()))) {
      cost += knownNames.contains(field.name()) ? NAME_OF_ANOTHER : UNSEEN_CHANGE;
    }
    if (!forms.isEmpty() && forms.stream().noneMatch(form -> form.type().equals(field.type()))) {
      cost += UNSEEN_CHANGE;
    }
    return cost;
  }

  /** Returns the names and types that a column is known to have had. */
  private static List<SourceColumn> forms(Candidate candidate) {
    List<SourceColumn> forms = new ArrayList<>();
    if (candidate.was() != null) {
      forms.add(candidate.was().describe());
    }
    if (candidate.now() != null && !candidate.now().dropped()) {
      forms.add(candidate.now().describe());
    }
    return forms;
  }
}
