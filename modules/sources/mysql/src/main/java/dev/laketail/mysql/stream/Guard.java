package dev.laketail.mysql.stream;

import dev.laketail.core.TableName;
import dev.laketail.mysql.binlog.Binlog;
import dev.laketail.mysql.binlog.Place;
import dev.laketail.mysql.catalog.Catalog;
import dev.laketail.mysql.catalog.Table;
import dev.laketail.mysql.stream.Definitions.Present;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * An ALTER under sql_log_bin = 0 can move a protected value into another column's place, and the
 * audit would find that too late. So such a table's rows wait until the catalog has been asked.
 */
final class Guard {
  /** Each look covers all that was logged before it, so this costs latency and no throughput. */
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(100);

  private final Binlog binlog;
  private final Definitions definitions;
  private final FollowedTables tables;
  private long nextLookNanos = System.nanoTime();

  Guard(Binlog binlog, Definitions definitions, FollowedTables tables) {
    this.binlog = binlog;
    this.definitions = definitions;
    this.tables = tables;
  }

  /**
   * Detaches the guarded tables whose columns may not be the ones that they are taken to have.
   *
   * @param end the place after the transaction
   */
  void check(Set<TableName> changed, Place end, Delivery delivery) {
    for (TableName name : changed) {
      if (isUnconfirmed(tables.get(name), delivery)) {
        look(
            tables.all().stream().filter(each -> isUnconfirmed(each, delivery)).toList(),
            end,
            delivery);
      }
    }
  }

  private static boolean isUnconfirmed(@Nullable FollowedTable table, Delivery delivery) {
    return table != null
        && table.guarded
        && table.confirmedOrder < delivery.order()
        && table.signature().hasColumns()
        && delivery.isNewTo(table);
  }

  private void look(List<FollowedTable> guarded, Place end, Delivery delivery) {
    LockSupport.parkNanos(nextLookNanos - System.nanoTime());
    long head = binlog.order(binlog.call(binlog::head));
    List<TableName> names = guarded.stream().map(table -> table.name).toList();
    Map<TableName, Table> now = binlog.call(session -> Catalog.readWithoutCascades(session, names));
    for (FollowedTable table : guarded) {
      Table found = now.get(table.name);
      if (found == null
          || found.signature().bearsOut(table.signature())
          || isExplained(table, found, end)) {
        table.confirmedOrder = head;
      } else if (delivery.reaches(table)) {
        delivery.abandon(table, "Its columns have changed, and no logged statement changed them.");
      }
    }
    nextLookNanos = System.nanoTime() + BETWEEN_LOOKS.toNanos();
  }

  private boolean isExplained(FollowedTable table, Table glanced, Place end) {
    Present present = definitions.present(List.of(table.name));
    if (present.held().isEmpty()) {
      present = new Present(List.of(), Map.of(table.name, glanced), present.head());
    }
    return definitions.foresight(table.name, end, present).complete(table.signature()) != null;
  }
}
