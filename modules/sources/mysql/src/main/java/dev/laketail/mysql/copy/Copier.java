package dev.laketail.mysql.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.laketail.core.Cells;
import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import dev.laketail.core.source.RowSink;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.mysql.binlog.Binlog;
import dev.laketail.mysql.binlog.Visibility;
import dev.laketail.mysql.catalog.Catalog;
import dev.laketail.mysql.catalog.Table;
import dev.laketail.mysql.client.Failures;
import dev.laketail.mysql.client.Session;
import dev.laketail.mysql.client.Sql;
import dev.laketail.mysql.value.Codec;
import dev.laketail.mysql.value.Codecs;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.BiFunction;

/** Reads tables that the log mends afterwards: in chunks, and single rows by their keys. */
public final class Copier {
  private static final int UNKNOWN_COLUMN = 1054;

  private final Binlog binlog;
  private final Codecs codecs;

  public Copier(Binlog binlog, Codecs codecs) {
    this.binlog = binlog;
    this.codecs = codecs;
  }

  public List<String> plan(TableName name) {
    return binlog.call(
        session -> {
          Visibility.awaitHead(binlog, session);
          // No transaction: counting along a large key must not hold up DDL or purging.
          Table table = TableReader.held(session, name);
          try {
            String mark = markOf(session, name);
            session.takeLong();
            return new ChunkPlanner(session, table)
                .plan(ChunkPlanner.rowsPerChunk(table)).stream()
                    .map(range -> range.equals(ChunkPlanner.WHOLE) ? range : mark + range)
                    .toList();
          } catch (LaketailException e) {
            if (Failures.isOutOfReach(e) || Failures.code(e) == UNKNOWN_COLUMN) {
              throw outdated(name);
            }
            throw e;
          }
        });
  }

  public void copyChunk(TableName table, List<SourceColumn> columns, String chunk, RowSink sink) {
    copy(table, columns, (session, reader) -> rangeOf(chunk, session, table), sink);
  }

  public void copyKeys(
      TableName table,
      List<SourceColumn> columns,
      List<SourceColumn> keyColumns,
      List<byte[]> keys,
      RowSink sink) {
    binlog.call(session -> Visibility.awaitHead(binlog, session));
    copy(table, columns, (session, reader) -> anyOf(keys, keyColumns, reader), sink);
  }

  private void copy(
      TableName table,
      List<SourceColumn> columns,
      BiFunction<Session, TableReader, String> condition,
      RowSink sink) {
    binlog.call(
        session -> {
          session.execute("START TRANSACTION READ ONLY");
          TableReader reader = new TableReader(session, table, codecs);
          reader.read(
              columns, condition.apply(session, reader), 0, binlog.head(session).toString(), sink);
          session.execute("COMMIT");
          return sink;
        });
  }

  /** Ranges leave no row out only while their key has the same names and sorts in the same way. */
  private static String markOf(Session session, TableName table) {
    return UUID.nameUUIDFromBytes(Catalog.keyOrder(session, table).getBytes(UTF_8))
            .toString()
            .substring(0, 8)
        + ":";
  }

  private static String rangeOf(String chunk, Session session, TableName table) {
    if (chunk.equals(ChunkPlanner.WHOLE)) {
      return chunk;
    }
    String mark = markOf(session, table);
    if (!chunk.startsWith(mark)) {
      throw outdated(table);
    }
    return chunk.substring(mark.length());
  }

  private static LaketailException outdated(TableName table) {
    return new LaketailException(LaketailException.Kind.COPY_OUTDATED, table + " has changed.");
  }

  private static String anyOf(List<byte[]> keys, List<SourceColumn> columns, TableReader reader) {
    List<Codec> codecs = columns.stream().map(reader::codec).toList();
    StringJoiner any = new StringJoiner(" OR ").setEmptyValue("FALSE");
    for (byte[] key : keys) {
      StringJoiner all = new StringJoiner(" AND ");
      for (int i = 0, at = 0; i < columns.size(); i++, at = Cells.next(key, at)) {
        all.add(Sql.name(columns.get(i).name()) + " = " + codecs.get(i).literal(key, at));
      }
      any.merge(all);
    }
    return any.toString();
  }
}
