package dev.laketail.pipeline.derive;

import dev.laketail.pipeline.bronze.Origin;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Hears of changes that do not fit the rows before them. They are applied as far as they go, which
 * is right within a gap, and outside of one shows that there must be a gap. Thread-safe.
 */
final class Doubts {
  private final boolean refusesDuplicates;
  private final AtomicLong lastOrder;

  private Doubts(boolean refusesDuplicates, AtomicLong lastOrder) {
    this.refusesDuplicates = refusesDuplicates;
    this.lastOrder = lastOrder;
  }

  Doubts() {
    this(false, new AtomicLong());
  }

  Doubts under(DeriveRules rules, Keying keying) {
    return new Doubts(rules.strict() && keying.declared(), lastOrder);
  }

  /** Zero if there was none. */
  long lastOrder() {
    return lastOrder.get();
  }

  void missingRow(Transaction transaction) {
    if (!transaction.mending() && transaction.origin() == Origin.LOG) {
      lastOrder.accumulateAndGet(transaction.stamp().order(), Math::max);
    }
  }

  void duplicateKey(Transaction transaction) {
    if (refusesDuplicates && !transaction.mending()) {
      throw CannotDerive.duplicateKey(transaction.stamp().order());
    }
    missingRow(transaction);
  }
}
