package dev.laketail.mysql.stream;

import dev.laketail.mysql.binlog.Binlog;
import dev.laketail.mysql.binlog.Group;
import dev.laketail.mysql.binlog.Group.Outcome;
import dev.laketail.mysql.binlog.Place;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The binlog has an XA transaction's rows where it was prepared, and its outcome only later. */
final class PreparedTransactions {
  private static final long MAX_HELD_BYTES = 16 << 20;

  private final Binlog binlog;
  private final Map<String, Group> prepared = new HashMap<>();

  /** All that were prepared from here on are known. */
  private Place searchedFrom;

  private long heldBytes;

  PreparedTransactions(Binlog binlog, Place start) {
    this.binlog = binlog;
    this.searchedFrom = start;
  }

  void add(Group group) {
    if (heldBytes + group.heldBytes() > MAX_HELD_BYTES) {
      group.releaseRows();
    }
    heldBytes += group.heldBytes();
    prepared.put(group.xid(), group);
  }

  /** Returns a transaction that has ended, if this stream has seen it prepared. */
  @Nullable Group remove(String xid) {
    Group group = prepared.remove(xid);
    heldBytes -= group == null ? 0 : group.heldBytes();
    return group;
  }

  /** Looks before the stream's start, a file at a time. Returns null if its file is gone. */
  @Nullable Group search(String xid) {
    List<Place> files = binlog.files();
    for (int i = files.size() - 1; i >= 0 && !prepared.containsKey(xid); i--) {
      Place start = Place.startOf(files.get(i).file());
      if (start.isBefore(searchedFrom)) {
        unfinishedBetween(start, searchedFrom).forEach(prepared::putIfAbsent);
        searchedFrom = start;
      }
    }
    return remove(xid);
  }

  private Map<String, Group> unfinishedBetween(Place from, Place to) {
    Map<String, Group> unfinished = new HashMap<>();
    binlog.scan(
        from,
        to,
        group -> {
          if (group.outcome() == Outcome.PREPARED) {
            group.releaseRows();
            unfinished.put(group.xid(), group);
          } else {
            unfinished.remove(group.xid());
          }
          return true;
        });
    return unfinished;
  }
}
