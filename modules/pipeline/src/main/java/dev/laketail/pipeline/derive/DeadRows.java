package dev.laketail.pipeline.derive;

import java.util.HashMap;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** The positions that a step deletes, by file number. */
record DeadRows(Map<Integer, RoaringBitmap> inSilver, Map<Integer, RoaringBitmap> inHistory) {
  DeadRows() {
    this(new HashMap<>(), new HashMap<>());
  }

  /** Like {@link #addHistory}, ignores a row that was never written. */
  void addSilver(long locator) {
    add(inSilver, locator);
  }

  void addHistory(long locator) {
    add(inHistory, locator);
  }

  void addAll(DeadRows other) {
    other.inSilver.forEach((file, positions) -> bitmap(inSilver, file).or(positions));
    other.inHistory.forEach((file, positions) -> bitmap(inHistory, file).or(positions));
  }

  private static void add(Map<Integer, RoaringBitmap> dead, long locator) {
    if (locator >= 0) {
      bitmap(dead, Layer.fileOf(locator)).add(Layer.positionOf(locator));
    }
  }

  private static RoaringBitmap bitmap(Map<Integer, RoaringBitmap> dead, int file) {
    return dead.computeIfAbsent(file, number -> new RoaringBitmap());
  }
}
