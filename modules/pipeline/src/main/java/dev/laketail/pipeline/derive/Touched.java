package dev.laketail.pipeline.derive;

import dev.laketail.core.Cells;
import dev.laketail.core.RowBuilder;
import dev.laketail.pipeline.store.Entry;
import dev.laketail.pipeline.store.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the open transaction has done to one key so far. */
final class Touched {
  final Key key;

  /** The row that it put under the key. */
  byte @Nullable [] row;

  /** Further rows, while a deferrable key is shared. */
  List<byte[]> others = List.of();

  /** Whether it removed the row that the key had before. */
  boolean removedOld;

  boolean inherits;

  /** In a multiset: how many copies of the row it added, or below zero removed. */
  int copies;

  Touched(Key key) {
    this.key = key;
  }

  void add(byte[] image) {
    if (row != null) {
      others = others.isEmpty() ? new ArrayList<>() : others;
      others.add(row);
    }
    row = image;
  }

  /** Removes and returns the added row that an old image names, or null if it names none. */
  byte @Nullable [] remove(Predicate<byte[]> isNamed) {
    byte[] found = row;
    if (found != null && isNamed.test(found)) {
      row = others.isEmpty() ? null : others.remove(others.size() - 1);
      return found;
    }
    for (int i = others.size() - 1; i >= 0; i--) {
      if (isNamed.test(others.get(i))) {
        return others.remove(i);
      }
    }
    return null;
  }

  Entry toEntry() {
    RowBuilder head = new RowBuilder();
    head.addBoolean(row != null).addBoolean(removedOld).addBoolean(inherits).addLong(copies);
    others.forEach(head::addBytes);
    return new Entry(key, head.build(), row == null ? new byte[0] : row);
  }

  static Touched of(Entry entry) {
    byte[] head = entry.head();
    Touched touched = new Touched(entry.key());
    touched.removedOld = Cells.longValue(head, Cells.offsetOf(head, 1)) != 0;
    touched.inherits = Cells.longValue(head, Cells.offsetOf(head, 2)) != 0;
    touched.copies = (int) Cells.longValue(head, Cells.offsetOf(head, 3));
    for (int at = Cells.offsetOf(head, 4); at < head.length; at = Cells.next(head, at)) {
      touched.add(Cells.bytesValue(head, at));
    }
    if (Cells.longValue(head, 0) != 0) {
      touched.add(entry.row());
    }
    return touched;
  }
}
