package dev.laketail.core;

import org.jspecify.annotations.Nullable;

/**
 * One record of bronze.
 *
 * @param rowOrder sorts the changes that share a stamp
 * @param before the old row as far as the source sent it, with its other cells unsent
 * @param after the new row of a read, an insert or an update
 */
public record Change(
    Op op, Stamp stamp, long rowOrder, byte @Nullable [] before, byte @Nullable [] after) {

  public int rowBytes() {
    return (before == null ? 0 : before.length) + (after == null ? 0 : after.length);
  }
}
