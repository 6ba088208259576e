package dev.laketail.pipeline.repair;

/** The differences that a repair appended to bronze. */
public record Repair(long inserted, long updated, long deleted) {
  public long total() {
    return inserted + updated + deleted;
  }
}
