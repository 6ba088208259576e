package dev.laketail.postgres;

import dev.laketail.core.Cells;
import dev.laketail.core.LaketailException;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.source.RowSink;
import dev.laketail.core.source.SourceColumn;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Plans and runs the reads of tables. */
final class Copier {
  private static final String BEGIN_SNAPSHOT = "begin isolation level repeatable read read only";
  private static final int KEYS_PER_QUERY = 500;
  private static final int EXACT_ATTEMPTS = 3;

  private final Connections connections;
  private final Catalog catalog;
  private final CopiedLeaves copied;
  private final Duration slotWait;

  private interface Read {
    void run(Connection connection) throws SQLException;
  }

  Copier(Connections connections, Catalog catalog, CopiedLeaves copied, Duration slotWait) {
    this.connections = connections;
    this.catalog = catalog;
    this.copied = copied;
    this.slotWait = slotWait;
  }

  List<String> plan(TableName name) {
    return call(
        name,
        connection -> {
          OpenTransactions.awaitWriters(connection, find(connection, name));
          Sql.execute(connection, BEGIN_SNAPSHOT);
          Table table = lock(connection, name);
          List<Chunk> chunks =
              Chunk.plan(
                  table,
                  Catalog.heapBytes(connection, table.leaves()),
                  Sql.one(connection, "show block_size", row -> row.getLong(1)),
                  Sql.majorVersion(connection));
          Sql.execute(connection, "commit");
          return chunks.stream().map(Chunk::token).toList();
        });
  }

  void copyChunk(TableName name, List<SourceColumn> columns, Chunk chunk, RowSink sink) {
    read(
        name,
        connection -> {
          Sql.execute(connection, BEGIN_SNAPSHOT);
          Sql.execute(connection, "lock table only " + Sql.quote(name) + " in access share mode");
          Table table = require(name, catalog.branch(connection, name, chunk.leafOid()));
          TableReader reader = new TableReader(connection, table, columns);
          Relation leaf =
              table.relations().stream()
                  .filter(r -> r.oid() == chunk.leafOid() && r.filenode() == chunk.filenode())
                  .findAny()
                  .orElseThrow(() -> outdated(name));
          if (leaf.oid() != leaf.rootOid()) {
            reader.lockLeaf(leaf);
            if (!isAsInSnapshot(connection, table)) {
              throw outdated(name);
            }
          }
          sink.begin(stamp(connection));
          if (!leaf.partitioned()) {
            readLeaf(reader, name, leaf, chunk.condition(), sink);
          }
        });
  }

  void copyExactly(TableName name, List<SourceColumn> columns, Place log, RowSink sink) {
    read(
        name,
        connection -> {
          for (int attempt = 0; attempt < EXACT_ATTEMPTS; attempt++) {
            // Locking first could deadlock: the slot would wait for DDL that waits for the lock.
            Place place = log.at(importSnapshot(connection));
            Table table = lock(connection, name);
            if (isAsInSnapshot(connection, table)) {
              TableReader reader = new TableReader(connection, table, columns);
              String position = "lsn=" + Place.format(place.lsn());
              sink.begin(new Stamp(place.order(), stamp(connection).micros(), position));
              for (Relation leaf : table.leaves()) {
                readLeaf(reader, name, leaf, "true", sink);
              }
              return;
            }
            Sql.execute(connection, "rollback");
          }
          throw outdated(name);
        });
  }

  void copyKeys(
      TableName name,
      List<SourceColumn> columns,
      List<SourceColumn> keyColumns,
      List<byte[]> keys,
      RowSink sink) {
    read(
        name,
        connection -> {
          OpenTransactions.awaitWriters(connection, find(connection, name));
          Sql.execute(connection, BEGIN_SNAPSHOT);
          Table table = lock(connection, name);
          TableReader reader = new TableReader(connection, table, columns);
          List<Column> key = TableReader.find(table, keyColumns);
          List<String> equals = Catalog.equalityOperators(connection, key);
          List<String> matches = keys.stream().map(k -> match(key, equals, k)).distinct().toList();
          sink.begin(stamp(connection));
          for (int from = 0; from < matches.size(); from += KEYS_PER_QUERY) {
            List<String> some =
                matches.subList(from, Math.min(matches.size(), from + KEYS_PER_QUERY));
            reader.readAllLeaves("(" + String.join(" or ", some) + ")", sink);
          }
        });
  }

  private static String match(List<Column> key, List<String> equals, byte[] values) {
    StringJoiner match = new StringJoiner(" and ");
    int at = 0;
    for (int i = 0; i < key.size(); i++, at = Cells.next(values, at)) {
      Column column = key.get(i);
      match.add(
          Sql.quote(column.name())
              + (Cells.isValue(values, at) || Cells.isRaw(values, at)
                  ? " " + equals.get(i) + " " + Sql.literal(column.codec().literal(values, at))
                  : " is null"));
    }
    return match.toString();
  }

  private void readLeaf(
      TableReader reader, TableName table, Relation leaf, String condition, RowSink sink)
      throws SQLException {
    if (leaf.oid() != leaf.rootOid()) {
      copied.add(table, leaf.oid());
    }
    reader.readLeaf(leaf, condition, sink);
  }

  /** Begins a transaction that sees exactly the commits below the LSN that it returns. */
  private long importSnapshot(Connection connection) {
    return connections.callReplication(
        replication -> {
          Slot.Export export = Slot.export(replication, slotWait);
          Sql.execute(connection, BEGIN_SNAPSHOT);
          Sql.execute(connection, "set transaction snapshot " + Sql.literal(export.snapshot()));
          Slot.drop(replication, export.slot());
          return export.lsn();
        });
  }

  /** A table that was rewritten after a snapshot was taken looks empty to it, with no error. */
  private static boolean isAsInSnapshot(Connection connection, Table table) throws SQLException {
    return Sql.one(
        connection,
        """
        select bool_and(pg_relation_filenode(oid) is not distinct from nullif(relfilenode, 0)
                        and coalesce(pg_partition_root(oid)::oid, oid) = ?::oid
                        and (pg_identify_object_as_address(tableoid, oid, 0)).object_names
                            = array[(select nspname from pg_namespace n where n.oid = relnamespace),
                                    relname]::text[])
        from pg_class where oid = any (?::text::oid[])
        """,
        row -> row.getBoolean(1),
        table.root().oid(),
        Sql.oids(table.relations().stream().map(Relation::oid).toList()));
  }

  /** LOCK takes no snapshot, so a transaction's own snapshot comes after the lock. */
  private Table lock(Connection connection, TableName name) throws SQLException {
    Sql.execute(connection, "lock table " + Sql.quote(name) + " in access share mode");
    return find(connection, name);
  }

  private Table find(Connection connection, TableName name) throws SQLException {
    return require(name, catalog.tables(connection, List.of(name)).get(name));
  }

  private static Table require(TableName name, @Nullable Table table) {
    if (table == null) {
      throw new LaketailException(LaketailException.Kind.TABLE, name + " no longer exists.");
    }
    return table;
  }

  private static Stamp stamp(Connection connection) throws SQLException {
    return Sql.one(
        connection,
        "select (extract(epoch from clock_timestamp()) * 1000000)::int8, pg_current_wal_lsn()",
        row -> new Stamp(0, row.getLong(1), "lsn=" + row.getString(2)));
  }

  private static LaketailException outdated(TableName table) {
    return new LaketailException(
        LaketailException.Kind.COPY_OUTDATED,
        table + " was rewritten or replaced during its copy, which has to start again.");
  }

  /** Runs a read that begins a transaction, and ends that transaction. */
  private void read(TableName table, Read read) {
    call(
        table,
        connection -> {
          read.run(connection);
          Sql.execute(connection, "commit");
          return table;
        });
  }

  private <T> T call(TableName table, Connections.Work<T> work) {
    return connections.call(work, e -> Failures.reading(table, e, connections.settings()));
  }
}
