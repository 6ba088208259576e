package dev.laketail.mysql.stream;

import dev.laketail.core.TableName;
import dev.laketail.mysql.binlog.Binlog;
import dev.laketail.mysql.binlog.Group;
import dev.laketail.mysql.binlog.Place;
import dev.laketail.mysql.catalog.Catalog;
import dev.laketail.mysql.catalog.Names;
import dev.laketail.mysql.catalog.Table;
import dev.laketail.mysql.statement.Effect;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells what a table looked like at a place in the log. The catalog shows only the present, which
 * holds back to the last statement that redefined the table.
 */
public final class Definitions {
  private final Binlog binlog;
  private final Names names;

  /** The last redefinition of each table between where a reader stood and {@link #scanned}. */
  private final Map<Effect, Place> ahead = new HashMap<>();

  private @Nullable Place scannedFrom;
  private @Nullable Place scanned;

  /**
   * Tables, and the end of the log, at one moment.
   *
   * @param held the tables that no other session had locked, whether or not they exist
   */
  public record Present(List<TableName> held, Map<TableName, Table> tables, Place head) {}

  public Definitions(Binlog binlog) {
    this.binlog = binlog;
    this.names = binlog.call(Names::of);
  }

  Names names() {
    return names;
  }

  public Present present(Collection<TableName> tables) {
    return binlog.call(
        session -> {
          session.execute("START TRANSACTION READ ONLY");
          List<TableName> held =
              tables.stream().filter(table -> Catalog.hold(session, table)).toList();
          Present present = new Present(held, Catalog.read(session, held), binlog.head(session));
          session.execute("COMMIT");
          return present;
        });
  }

  /** Whether the log redefines a table between two places. */
  public synchronized boolean isRedefined(TableName table, Place from, Place to) {
    if (scannedFrom == null
        || scanned == null
        || from.isBefore(scannedFrom)
        || scanned.isBefore(from)) {
      ahead.clear();
      scannedFrom = from;
      scanned = from;
    }
    if (scanned.isBefore(to)) {
      binlog.scan(scanned, to, this::note);
      scanned = to;
    }
    return ahead.entrySet().stream()
        .anyMatch(each -> !each.getValue().isBefore(from) && names.concerns(each.getKey(), table));
  }

  private boolean note(Group group) {
    for (Effect effect : group.effects()) {
      if (effect.kind().changesDefinition()) {
        ahead.put(effect, group.start());
      }
    }
    return true;
  }
}
