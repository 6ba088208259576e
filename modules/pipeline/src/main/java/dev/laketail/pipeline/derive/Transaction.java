package dev.laketail.pipeline.derive;

import dev.laketail.core.Stamp;

/**
 * A source transaction, or a set of rows that were read again, as derive applies it.
 *
 * @param mending whether it comes before silver and history begin. The snapshot may then show any
 *     of its rows in an earlier or a later state, so nothing is checked and no version is closed
 */
record Transaction(Stamp stamp, boolean wasRead, boolean mending) {}
