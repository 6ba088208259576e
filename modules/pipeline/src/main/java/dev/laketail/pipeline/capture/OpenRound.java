package dev.laketail.pipeline.capture;

import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.source.LogListener.Followed;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.pipeline.bronze.BronzeTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sorts the log's changes by table until the round ends. Only the log's thread uses it. */
public final class OpenRound implements AutoCloseable {
  private final Map<TableName, TableIntake> tables = new LinkedHashMap<>();
  private final @Nullable String hashKey;
  private final Path spillFolder;
  private @Nullable Map<TableName, Followed> followed;
  private Position start;
  private long bytes;
  private int largestRowBytes;
  private boolean hasRecords;

  public OpenRound(Position start, @Nullable String hashKey, Path spillFolder) {
    this.start = start;
    this.hashKey = hashKey;
    this.spillFolder = spillFolder;
  }

  public void follow(BronzeTable table) {
    tables.put(table.definition().source().name(), new TableIntake(table, hashKey, spillFolder));
    followed = null;
  }

  public Map<TableName, Followed> followed() {
    if (followed == null) {
      Map<TableName, Followed> current = new HashMap<>();
      tables.forEach((name, intake) -> current.put(name, intake.followed()));
      followed = current;
    }
    return followed;
  }

  public void sign(TableName table, String signature) {
    Objects.requireNonNull(tables.get(table)).sign(signature);
    hasRecords = true;
    followed = null;
  }

  public void add(
      Stamp transaction,
      TableName table,
      List<SourceColumn> columns,
      Op op,
      byte @Nullable [] before,
      byte @Nullable [] after) {
    TableIntake intake = tables.get(table);
    if (intake != null) {
      int size = intake.add(transaction, columns, op, before, after);
      bytes += size;
      largestRowBytes = Math.max(largestRowBytes, size);
      hasRecords |= intake.hasRecords();
    }
  }

  public void gapIn(Stamp transaction, TableName table, String reason) {
    TableIntake intake = tables.get(table);
    if (intake != null) {
      intake.gapIn(transaction, reason);
      hasRecords |= intake.hasRecords();
    }
  }

  /** Records for every table that changes since the round's start may be missing. */
  public void gapInAll(String reason) {
    tables.values().forEach(intake -> intake.gapAfter(start.order(), reason));
  }

  /** Asks the source what has happened outside the log. Comes after reading, before committing. */
  public void audit(Source source, String lakeId) {
    Map<TableName, String> audited = signatures(TableIntake::signature);
    if (!audited.isEmpty()) {
      source
          .audit(lakeId, audited)
          .forEach((name, drift) -> Objects.requireNonNull(tables.get(name)).found(drift));
    }
    // Second, or a rename between the two would pass into the new signature unseen.
    Map<TableName, String> guarded = signatures(TableIntake::protectedSignature);
    Set<TableName> moved =
        new HashSet<>(guarded.isEmpty() ? Set.of() : source.withMovedColumns(guarded));
    if (!moved.isEmpty() || tables.values().stream().anyMatch(TableIntake::isWithheld)) {
      // A protected table may have taken the name of one that is not.
      moved.addAll(source.withMovedColumns(signatures(TableIntake::signatureOfRows)));
      moved.forEach(name -> Objects.requireNonNull(tables.get(name)).withholdAfter(start.order()));
    }
  }

  private Map<TableName, String> signatures(Function<TableIntake, @Nullable String> of) {
    Map<TableName, String> signatures = new HashMap<>();
    tables.forEach(
        (name, intake) -> {
          String signature = of.apply(intake);
          if (signature != null) {
            signatures.put(name, signature);
          }
        });
    return signatures;
  }

  /** Returns the order that the log must reach before all findings are recorded, or zero. */
  public long awaitedOrder() {
    return tables.values().stream().mapToLong(TableIntake::awaitedOrder).max().orElse(0);
  }

  public boolean hasRecords() {
    return hasRecords;
  }

  public long bytes() {
    return bytes;
  }

  public int largestRowBytes() {
    return largestRowBytes;
  }

  /** Ends the round at a position and opens the next. */
  public Round end(Position end) {
    List<Delivery> deliveries = new ArrayList<>();
    for (TableIntake intake : tables.values()) {
      Delivery delivery = intake.endRound(start.order(), end);
      if (delivery != null) {
        deliveries.add(delivery);
      }
    }
    Round round = new Round(end, deliveries, largestRowBytes);
    start = end;
    followed = null;
    bytes = 0;
    largestRowBytes = 0;
    hasRecords = false;
    return round;
  }

  @Override
  public void close() {
    tables.values().forEach(TableIntake::discard);
  }
}
