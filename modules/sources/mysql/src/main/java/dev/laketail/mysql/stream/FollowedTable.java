package dev.laketail.mysql.stream;

import dev.laketail.core.TableName;
import dev.laketail.core.source.LogListener;
import dev.laketail.mysql.binlog.TableMap;
import dev.laketail.mysql.catalog.Signature;
import dev.laketail.mysql.value.Codecs;
import org.jspecify.annotations.Nullable;

/** A table as the lake has it at the stream's position. */
final class FollowedTable {
  final TableName name;

  /** It takes no transaction up to this order. */
  final long order;

  private final Codecs codecs;
  private String text;
  private Signature signature;
  private @Nullable RowDecoder decoder;
  private long gapOrder;

  FollowedTable(TableName name, LogListener.Followed stored, Codecs codecs) {
    this.name = name;
    this.order = stored.order();
    this.codecs = codecs;
    this.text = stored.signature();
    this.signature = Signature.parse(text);
  }

  boolean isStoredAs(LogListener.Followed stored) {
    return order == stored.order() && text.equals(stored.signature());
  }

  Signature signature() {
    return signature;
  }

  /** False after a gap that has left its columns uncertain. */
  boolean isReadable() {
    return !signature.columns().isEmpty();
  }

  void sign(Signature next, LogListener listener) {
    if (!next.equals(signature)) {
      signature = next;
      text = next.format();
      decoder = null;
      listener.signed(name, text);
    }
  }

  /** Reports the first gap of a transaction. */
  void gap(long transactionOrder, String reason, LogListener listener) {
    if (gapOrder != transactionOrder) {
      gapOrder = transactionOrder;
      listener.gap(name, reason);
    }
  }

  /** Returns null if the binlog's columns cannot be the signature's. */
  @Nullable RowDecoder decoder(TableMap map) {
    if (decoder == null || !decoder.reads(map)) {
      decoder = RowDecoder.of(name, signature, map, codecs);
    }
    return decoder;
  }
}
