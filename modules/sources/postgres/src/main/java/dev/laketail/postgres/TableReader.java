package dev.laketail.postgres;

import static java.util.stream.Collectors.joining;

import dev.laketail.core.LaketailException;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.source.RowSink;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.postgres.value.ColumnCodec;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

/** Reads rows of a locked table with binary COPY. */
final class TableReader {
  /** The signature and the flags, which the length of an extension follows. */
  private static final int HEADER_BYTES = 15;

  private final Connection connection;
  private final Table table;
  private final ColumnCodec[] codecs;
  private final String selectList;
  private final RowBuilder row = new RowBuilder();

  TableReader(Connection connection, Table table, List<SourceColumn> wanted) {
    this.connection = connection;
    this.table = table;
    List<Column> columns = find(table, wanted);
    codecs = columns.stream().map(Column::codec).toArray(ColumnCodec[]::new);
    selectList =
        columns.stream().map(c -> c.codec().select(Sql.quote(c.name()))).collect(joining(", "));
  }

  static List<Column> find(Table table, List<SourceColumn> wanted) {
    return wanted.stream()
        .map(
            sought ->
                table.columns().stream()
                    .filter(column -> column.describe().equals(sought))
                    .findAny()
                    .orElseThrow(
                        () ->
                            new LaketailException(
                                LaketailException.Kind.TABLE,
                                "The column %s of %s is gone or has another type."
                                    .formatted(sought.name(), table.name()))))
        .toList();
  }

  /** Locks one partition by a query, since LOCK would need a grant on the partition itself. */
  void lockLeaf(Relation leaf) throws SQLException {
    Sql.execute(connection, "select from " + rowsOf(leaf) + " limit 0");
  }

  void readLeaf(Relation leaf, String condition, RowSink sink) throws SQLException {
    copy(rowsOf(leaf) + " and " + condition, sink);
  }

  void readAllLeaves(String condition, RowSink sink) throws SQLException {
    if (!table.root().partitioned()) {
      readLeaf(table.root(), condition, sink);
      return;
    }
    String leaves = Sql.oids(table.leaves().stream().map(Relation::oid).toList());
    copy(
        Sql.quote(table.name()) + " where tableoid = any ('" + leaves + "') and " + condition,
        sink);
  }

  /** Returns a FROM item with a WHERE clause; it names the root if the role may read only that. */
  private String rowsOf(Relation leaf) throws SQLException {
    if (leaf.oid() == leaf.rootOid() || (leaf.access().read() && table.root().access().read())) {
      return "only " + Sql.quote(leaf.name()) + " where true";
    }
    // The partition's bounds let the server skip the other partitions.
    String bounds =
        Sql.strings(connection, "select pg_get_partition_constraintdef(?::oid)", leaf.oid()).get(0);
    return "%s where tableoid = '%d' and %s"
        .formatted(Sql.quote(table.name()), leaf.oid(), Objects.requireNonNullElse(bounds, "true"));
  }

  /** Each message is one row: a count, then each value after its length, which is -1 for NULL. */
  private void copy(String rows, RowSink sink) throws SQLException {
    // A selective read can be silent for long; TCP keepalive notices a server that is gone.
    int usualTimeout = connection.getNetworkTimeout();
    connection.setNetworkTimeout(Runnable::run, 0);
    try {
      Wire wire = new Wire(connection);
      wire.sendQuery(
          "copy (select " + selectList + " from " + rows + ") to stdout (format binary)");
      wire.skipTo(Wire.COPY_OUT);
      boolean first = true;
      for (char type = wire.next(); type != Wire.COPY_DONE; type = wire.next()) {
        if (type == Wire.COPY_DATA) {
          if (first) {
            wire.skip(HEADER_BYTES);
            wire.skip(wire.readInt());
            first = false;
          }
          if (wire.readShort() >= 0) {
            sink.row(readRow(wire));
          }
        }
      }
      wire.skipTo(Wire.READY);
    } catch (IOException e) {
      throw Wire.broken(e);
    }
    connection.setNetworkTimeout(Runnable::run, usualTimeout);
  }

  private byte[] readRow(Wire wire) throws IOException {
    for (ColumnCodec codec : codecs) {
      int length = wire.readInt();
      if (length < 0) {
        row.addNull();
      } else {
        wire.readValue(length, codec, true, row);
      }
    }
    return row.build();
  }
}
