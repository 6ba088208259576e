package dev.laketail.mysql.copy;

import dev.laketail.core.LaketailException;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.source.RowSink;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.mysql.binlog.Bytes;
import dev.laketail.mysql.catalog.Catalog;
import dev.laketail.mysql.catalog.Column;
import dev.laketail.mysql.catalog.Table;
import dev.laketail.mysql.client.Session;
import dev.laketail.mysql.client.Sql;
import dev.laketail.mysql.value.Codec;
import dev.laketail.mysql.value.Codecs;
import dev.laketail.mysql.value.UnreadableValue;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads rows of a table that the session's transaction holds against DDL. */
final class TableReader {
  /** The first two bits of a result row's NULL bitmap are unused. */
  private static final int FIRST_NULL_BIT = 2;

  private final Session session;
  private final Table table;
  private final Codecs codecs;

  TableReader(Session session, TableName name, Codecs codecs) {
    this.session = session;
    this.table = held(session, name);
    this.codecs = codecs;
  }

  static Table held(Session session, TableName name) {
    if (!Catalog.hold(session, name)) {
      throw new LaketailException(
          LaketailException.Kind.SOURCE_UNAVAILABLE, name + " is locked by another session.");
    }
    Table table = Catalog.readWithoutCascades(session, List.of(name)).get(name);
    if (table == null || !table.readable()) {
      throw new LaketailException(
          LaketailException.Kind.TABLE,
          name + " cannot be copied: it is gone, or this user may not read it.");
    }
    return table;
  }

  Codec codec(SourceColumn wanted) {
    for (Column column : table.signature().columns()) {
      if (column.describe().equals(wanted)) {
        String obstacle = Codecs.obstacle(column.type());
        if (obstacle != null) {
          throw new LaketailException(
              LaketailException.Kind.TABLE,
              "%s cannot be copied with its column %s: %s."
                  .formatted(table.name(), wanted.name(), obstacle));
        }
        return codecs.of(column.type());
      }
    }
    throw new LaketailException(
        LaketailException.Kind.TABLE,
        "%s cannot be copied: its column %s is gone or has another type."
            .formatted(table.name(), wanted.name()));
  }

  void read(
      List<SourceColumn> columns, String condition, long order, String position, RowSink sink) {
    Codec[] readers = columns.stream().map(this::codec).toArray(Codec[]::new);
    String sql =
        IntStream.range(0, readers.length)
            .mapToObj(i -> readers[i].selected(Sql.name(columns.get(i).name())))
            .collect(
                Collectors.joining(
                    ", ", "SELECT ", " FROM " + Sql.name(table.name()) + " WHERE " + condition));
    long micros =
        session.query("SELECT TIMESTAMPDIFF(MICROSECOND, '1970-01-01', NOW(6))").get(0).number(0);
    sink.begin(new Stamp(order, micros, position));
    RowBuilder builder = new RowBuilder();
    int bitmapLength = Bytes.bitmapLength(readers.length + FIRST_NULL_BIT);
    session.takeLong();
    try {
      session.scan(
          sql,
          (bytes, start, end) -> {
            int at = start + bitmapLength;
            for (int i = 0; i < readers.length; i++) {
              if (Bytes.isSet(bytes, start, i + FIRST_NULL_BIT)) {
                builder.addNull();
              } else {
                at = readers[i].readResult(bytes, at, builder);
              }
            }
            sink.row(builder.build());
          });
    } catch (UnreadableValue e) {
      throw new LaketailException(
          LaketailException.Kind.TABLE,
          "%s cannot be copied: %s.".formatted(table.name(), e.getMessage()),
          e);
    }
  }
}
