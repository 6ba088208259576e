package dev.laketail.mysql.stream;

import dev.laketail.core.TableName;
import dev.laketail.core.source.Position;
import dev.laketail.mysql.binlog.Binlog;
import dev.laketail.mysql.binlog.Cursor;
import dev.laketail.mysql.binlog.Cursor.Lead;
import dev.laketail.mysql.binlog.Cursor.Overlap;
import dev.laketail.mysql.binlog.Gtid;
import dev.laketail.mysql.binlog.Gtids;
import dev.laketail.mysql.binlog.Place;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps the GTIDs that a stream has read, and knows what the lake has from an earlier server. */
final class Progress {
  private final Binlog binlog;
  private final Cursor start;
  private final Gtids taken;
  private final Map<TableName, List<Gtids>> leads = new HashMap<>();
  private final long overlapEnd;
  private boolean named;

  Progress(Binlog binlog, Cursor start) {
    this.binlog = binlog;
    this.start = start;
    this.taken = Gtids.parse(start.gtids());
    this.named = start.named();
    Overlap overlap = start.overlap();
    overlapEnd = overlap == null ? 0 : overlap.end();
    for (Lead lead : overlap == null ? List.<Lead>of() : overlap.leads()) {
      Gtids gtids = Gtids.parse(lead.gtids());
      lead.tables()
          .forEach(table -> leads.computeIfAbsent(table, any -> new ArrayList<>()).add(gtids));
    }
  }

  /** Whether the lake may have read a transaction of this order from an earlier server. */
  boolean overlaps(long order) {
    return order <= overlapEnd;
  }

  /** Notes a transaction, and returns false if the whole lake has it already. */
  boolean take(@Nullable Gtid gtid, long order) {
    named = gtid != null;
    if (gtid == null) {
      return true;
    }
    boolean known = overlaps(order) && taken.contains(gtid);
    taken.add(gtid);
    return !known;
  }

  /** Whether one table has a transaction from an earlier server. */
  boolean has(TableName table, @Nullable Gtid gtid, long order) {
    return gtid != null
        && overlaps(order)
        && leads.getOrDefault(table, List.of()).stream().anyMatch(lead -> lead.contains(gtid));
  }

  Position at(Place place, long created) {
    Overlap left = binlog.order(place) < overlapEnd ? start.overlap() : null;
    return start.at(place, created, taken, named, left).in(binlog);
  }
}
