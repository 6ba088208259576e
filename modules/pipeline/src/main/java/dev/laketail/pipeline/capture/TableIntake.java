package dev.laketail.pipeline.capture;

import dev.laketail.core.Change;
import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.core.Values;
import dev.laketail.core.source.LogListener.Followed;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Source.Drift;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeState.Shape;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.bronze.ChangeLog;
import dev.laketail.pipeline.bronze.LakeColumn;
import dev.laketail.pipeline.bronze.Pause;
import dev.laketail.pipeline.bronze.TableDefinition;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gathers one table's part of the open round. It lives as long as a connection to the log. */
final class TableIntake {
  private final BronzeTable table;
  private final TableDefinition definition;
  private final @Nullable String hashKey;
  private final Path spillFolder;
  private final List<String> unlogged;

  /** Bronze has every transaction up to this order, or the first snapshot covers it. */
  private final long storedOrder;

  private Shape shape;

  private boolean hasGap;
  private @Nullable List<SourceColumn> columns;
  private @Nullable Projection projection;
  private @Nullable Drift drift;
  private long lastOrder;
  private long rowOrder;

  private @Nullable ChangeLog records;
  private long changes;
  private long micros;
  private @Nullable Pause gap;

  TableIntake(BronzeTable table, @Nullable String hashKey, Path spillFolder) {
    BronzeState state = table.state();
    this.table = table;
    this.definition = state.definition();
    this.hashKey = hashKey;
    this.spillFolder = spillFolder;
    this.unlogged =
        definition.source().unlogged().stream().filter(definition.protection()::captures).toList();
    this.storedOrder = state.log().order();
    this.shape = state.shape();

    this.hasGap = state.gap() != null;
  }

  /** Returns the bytes that it kept. */
  @SuppressWarnings("ReferenceEquality")
  int add(
      Stamp transaction,
      List<SourceColumn> incoming,
      Op op,
      byte @Nullable [] before,
      byte @Nullable [] after) {
    if (transaction.order() <= storedOrder) {
      return 0;
    }
    if (op != Op.TRUNCATE && incoming != columns) {
      reshape(transaction, incoming);
    }
    if (after != null && !unlogged.isEmpty() && !hasGap) {
      mark(
          Op.GAP,
          transaction,
          "The log does not carry its column %s; `exclude` leaves it out."
              .formatted(String.join(", ", unlogged)));
    }
    if (op != Op.TRUNCATE && projection == null) {
      return 0;
    }
    Change change =
        new Change(op, transaction, nextRowOrder(transaction), project(before), project(after));
    records().add(change);
    changes++;
    micros = transaction.micros();
    return change.rowBytes();
  }

  void gapIn(Stamp transaction, String reason) {
    if (transaction.order() > storedOrder) {
      mark(Op.GAP, transaction, reason);
    }
  }

  Followed followed() {
    return new Followed(shape.signature(), storedOrder);
  }

  /** Replaces the signature, and with it any finding about the old one. */
  void sign(String signature) {
    shape = new Shape(signature, shape.logged(), shape.added(), shape.withheld());
    drift = null;
    records();
  }

  /** Records that changes after an order may be missing, unless that is known already. */
  void gapAfter(long order, String reason) {
    if (!hasGap || gap != null) {
      markGapAfter(order, reason);
    }
  }

  /** Returns the signature to audit, or null if the result would change nothing. */
  @Nullable String signature() {
    return drift == null && !(hasGap && gap == null) ? shape.signature() : null;
  }

  boolean hasRecords() {
    return records != null;
  }

  boolean isWithheld() {
    return shape.withheld();
  }

  /** Returns the signature as long as bronze takes rows, which it does while paused. */
  @Nullable String signatureOfRows() {
    return shape.withheld() ? null : shape.signature();
  }

  /** The same, if it has protected columns. */
  @Nullable String protectedSignature() {
    return definition.protection().protectsAny() ? signatureOfRows() : null;
  }

  /**
   * Drops the round's rows and takes no more. The log has only names, which can look unchanged
   * while a protected column has taken another's.
   */
  void withholdAfter(long order) {
    discard();
    records = null;
    changes = 0;
    micros = 0;
    projection = null;
    shape = new Shape(shape.signature(), shape.logged(), shape.added(), true);
    String found = drift == null ? null : drift.gap();
    if (found != null) {
      drift = null; // The gap is here, not where the log would have been enough.
    }
    markGapAfter(
        order, Objects.requireNonNullElse(found, "One of its columns was dropped or renamed."));
  }

  void found(Drift found) {
    drift = found;
  }

  /** Returns the order that the log must reach before a finding is recorded, or zero. */
  long awaitedOrder() {
    return drift == null ? 0 : drift.safeThrough();
  }

  /** Returns what the round has for the table, if anything, and starts anew. */
  @Nullable Delivery endRound(long startOrder, Position end) {
    if (drift != null && drift.safeThrough() <= end.order()) {
      if (drift.gap() != null) {
        gapAfter(Math.max(startOrder, drift.safeThrough()), drift.gap());
      }
      sign(drift.signature());
    }
    if (records == null) {
      return null;
    }
    Delivery delivery = new Delivery(table, records, changes, end, micros, shape, gap);
    records = null;
    changes = 0;
    micros = 0;
    gap = null;
    return delivery;
  }

  void discard() {
    if (records != null) {
      records.close();
    }
  }

  private void reshape(Stamp transaction, List<SourceColumn> incoming) {
    columns = incoming;
    List<SourceColumn> last = shape.logged() == null ? definition.loggedColumns() : shape.logged();
    if (!incoming.equals(last)) {
      ColumnChange change = new ColumnChange(last, incoming);
      boolean withheld =
          shape.withheld() || (definition.protection().protectsAny() && !change.keepsNames());
      List<LakeColumn> added = new ArrayList<>(shape.added());
      if (!withheld) {
        added.addAll(
            TableDefinition.newColumns(
                BronzeState.columns(definition, shape), incoming, definition.protection()));
      }
      shape = new Shape(shape.signature(), incoming, added, withheld);
      mark(Op.SCHEMA, transaction, change.describe());
    }
    projection =
        shape.withheld()
            ? null
            : new Projection(incoming, BronzeState.columns(definition, shape), hashKey);
  }

  private void mark(Op marker, Stamp transaction, String reason) {
    records().add(new Change(marker, transaction, nextRowOrder(transaction), null, null));
    pause(transaction.order(), reason);
  }

  private void markGapAfter(long order, String reason) {
    long first = Math.max(order, storedOrder) + 1;
    records().add(new Change(Op.GAP, markerStamp(first), -1, null, null));
    pause(first, reason);
  }

  private void pause(long order, String reason) {
    gap = Pause.earlier(gap, new Pause(order, reason, null));
    hasGap = true;
  }

  private long nextRowOrder(Stamp transaction) {
    rowOrder = transaction.order() == lastOrder ? rowOrder + 1 : 0;
    lastOrder = transaction.order();
    return rowOrder;
  }

  private byte @Nullable [] project(byte @Nullable [] row) {
    return row == null ? null : Objects.requireNonNull(projection).apply(row);
  }

  private ChangeLog records() {
    if (records == null) {
      records = new ChangeLog(spillFolder);
    }
    return records;
  }

  private static Stamp markerStamp(long order) {
    return new Stamp(order, Values.nowMicros(), "");
  }
}
