package dev.laketail.postgres;

import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import dev.laketail.postgres.Publications.Choice;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Decides whether a lake reads its own publications or a DBA's. */
final class PublicationChooser {
  private final @Nullable Choice given;
  private final Catalog catalog;

  /** A stream cannot take on a publication that appears later, so a choice lasts. */
  private final Map<String, Choice> settled = new ConcurrentHashMap<>();

  PublicationChooser(@Nullable String names, Catalog catalog) {
    this.catalog = catalog;
    given =
        names == null
            ? null
            : new Choice(
                Arrays.stream(names.split(",", -1)).map(String::strip).distinct().toList(), false);
    if (given != null && given.names().contains("")) {
      throw new LaketailException(
          LaketailException.Kind.SETUP,
          "The source's publication has an empty name. Give names with commas between them.");
    }
  }

  static Choice ownFor(@Nullable String lakeId) {
    return Choice.pair(Slot.nameFor(lakeId == null ? "0".repeat(16) : lakeId), true);
  }

  static boolean mayPublish(Connection connection, Collection<Table> tables) throws SQLException {
    return tables.stream()
            .filter(table -> table.root().logged())
            .allMatch(table -> table.root().access().own())
        && Sql.one(
            connection,
            "select has_database_privilege(current_database(), 'create')",
            row -> row.getBoolean(1));
  }

  /** Falls back on the lake's own publications, even if the role cannot make them. */
  Choice choose(Connection connection, @Nullable String lakeId, Collection<TableName> tables)
      throws SQLException {
    Choice decided = given != null || lakeId == null ? given : settled.get(lakeId);
    if (decided != null) {
      return decided;
    }
    Choice own = ownFor(lakeId);
    List<String> shared =
        Publications.existing(connection, Choice.pair(Publications.SHARED, false).names());
    if (!shared.contains(Publications.SHARED)
        || !Publications.existing(connection, own.names()).isEmpty()) {
      return own;
    }
    boolean begun = lakeId != null && Slot.find(connection, lakeId) != null;
    return !begun && mayPublish(connection, catalog.tables(connection, tables).values())
        ? own
        : new Choice(shared, false);
  }

  void settle(String lakeId, Choice choice) {
    settled.put(lakeId, choice);
  }

  void forget(String lakeId) {
    settled.remove(lakeId);
  }
}
