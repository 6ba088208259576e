package dev.laketail.mysql.stream;

import dev.laketail.core.TableName;
import dev.laketail.core.source.Definition;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.LogListener;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import dev.laketail.mysql.binlog.TableMap;
import dev.laketail.mysql.catalog.Column;
import dev.laketail.mysql.catalog.Signature;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table as the lake has it at the stream's position. */
final class FollowedTable {
  final TableName name;

  /** It takes no transaction up to this order. */
  final long order;

  /** Whether it has protected columns. */
  final boolean guarded;

  /** The catalog has borne its columns out for the transactions up to this order. */
  long confirmedOrder;

  private final boolean inDefaultSchema;
  private final Readers readers;
  private String text;
  private Signature signature;
  private @Nullable List<SourceColumn> columns;
  private @Nullable RowDecoder decoder;
  private long gapOrder;
  private boolean detached;

  FollowedTable(
      TableName name, boolean inDefaultSchema, LogListener.Followed stored, Readers readers) {
    this.name = name;
    this.order = stored.order();
    this.guarded = stored.guarded();
    this.inDefaultSchema = inDefaultSchema;
    this.readers = readers;
    this.text = stored.signature();
    this.signature = Signature.parse(text);
  }

  boolean isStoredAs(LogListener.Followed stored) {
    return order == stored.order()
        && guarded == stored.guarded()
        && text.equals(stored.signature());
  }

  Signature signature() {
    return signature;
  }

  boolean isDetached() {
    return detached;
  }

  /** The columns that its changes have cells for. */
  List<SourceColumn> columns() {
    if (columns == null) {
      columns = signature.columns().stream().filter(Column::inLog).map(Column::describe).toList();
    }
    return columns;
  }

  SourceTable describe(Signature as, long rows) {
    return as.describe(name, inDefaultSchema, rows);
  }

  void sign(Signature next, @Nullable Definition definition, LogListener listener) {
    if (definition != null || !next.equals(signature)) {
      signature = next;
      text = next.format();
      columns = null;
      decoder = null;
      listener.signed(name, text, definition);
    }
  }

  boolean hasGapIn(long transactionOrder) {
    return gapOrder == transactionOrder;
  }

  /** Reports the first gap of a transaction, and any that detaches. */
  void gap(long transactionOrder, Gap gap, LogListener listener) {
    detached = gap.kind().detaches();
    if (detached || !hasGapIn(transactionOrder)) {
      gapOrder = transactionOrder;
      listener.gap(name, gap);
    }
  }

  /** Returns null if the binlog's columns cannot be the signature's. */
  @Nullable RowDecoder decoder(TableMap map) {
    if (decoder == null || !decoder.reads(map)) {
      decoder = RowDecoder.of(this, map, readers);
    }
    return decoder;
  }
}
