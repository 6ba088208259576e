package dev.laketail.pipeline.derive;

import dev.laketail.core.Change;
import dev.laketail.core.Stamp;
import dev.laketail.pipeline.bronze.Origin;
import dev.laketail.pipeline.schema.Place;

/**
 * A source transaction, a repair, or a set of rows that were read again, as derive applies it.
 *
 * @param rowOrder that of its first change
 * @param mending whether it comes before silver and history begin. The snapshot may then show any
 *     of its rows in an earlier or a later state, so nothing is checked and no version is closed
 */
record Transaction(Stamp stamp, long rowOrder, Origin origin, boolean mending) {

  boolean includes(Change change) {
    return stamp.order() == change.stamp().order()
        && origin == Origin.of(change)
        && Place.areTogether(rowOrder, change.rowOrder());
  }
}
