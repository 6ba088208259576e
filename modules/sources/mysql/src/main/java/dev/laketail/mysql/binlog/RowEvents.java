package dev.laketail.mysql.binlog;

import dev.laketail.core.Op;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Joins row events to the table maps before them. */
final class RowEvents {
  private static final int NO_FOREIGN_KEY_CHECKS = 2;
  private static final int PARTIAL_UPDATE = 39;
  private static final int FIRST_COMPRESSED = 166;

  /** A server gives a table a new number each time it opens it. */
  private static final int MAX_MAPS = 10_000;

  private final Map<Long, TableMap> maps = new HashMap<>();

  /** Returns null for an event that holds no rows. */
  static @Nullable Op opOf(Event event) {
    return switch (event.type()) {
      case 23, 30, 166, 169 -> Op.INSERT;
      case 24, 31, 167, 170, PARTIAL_UPDATE -> Op.UPDATE;
      case 25, 32, 168, 171 -> Op.DELETE;
      default -> null;
    };
  }

  void betweenTransactions() {
    if (maps.size() > MAX_MAPS) {
      maps.clear();
    }
  }

  void map(Event event) {
    Long number = event.body().number(6);
    TableMap known = maps.get(number);
    if (known == null || !known.isIn(event)) {
      maps.put(number, new TableMap(event));
    }
  }

  /** Returns null for an event of no table, which only marks the end of a statement. */
  @Nullable Rows read(Event event, Op op) {
    Bytes body = event.body();
    TableMap map = maps.get(body.number(6));
    boolean checks = (body.small(2) & NO_FOREIGN_KEY_CHECKS) == 0;
    int type = event.type();
    if ((type >= 30 && type <= PARTIAL_UPDATE) || type >= 169) {
      body.skip(body.small(2) - 2);
    }
    int width = (int) body.packed();
    BitSet before = columns(event, body, width);
    BitSet after = op == Op.UPDATE ? columns(event, body, width) : before;
    if (map == null) {
      if (body.at() < event.end()) {
        throw new IllegalArgumentException("rows without a table map");
      }
      return null;
    }
    if (type >= FIRST_COMPRESSED) {
      byte[] plain = event.inflate(body.at());
      return new Rows(map, op, checks, false, before, after, plain, 0, plain.length);
    }
    return new Rows(
        map,
        op,
        checks,
        type == PARTIAL_UPDATE,
        before,
        after,
        event.bytes(),
        body.at(),
        event.end());
  }

  private static BitSet columns(Event event, Bytes body, int width) {
    int length = Bytes.bitmapLength(width);
    BitSet columns = BitSet.valueOf(ByteBuffer.wrap(event.bytes(), body.at(), length));
    columns.clear(width, length * 8);
    body.skip(length);
    return columns;
  }
}
