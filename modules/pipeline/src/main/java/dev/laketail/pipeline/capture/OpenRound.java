package dev.laketail.pipeline.capture;

import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.Values;
import dev.laketail.core.source.Definition;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.LogListener.Followed;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Reference;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.pipeline.TableSettings;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeState.Link;
import dev.laketail.pipeline.bronze.ChangeLog;
import dev.laketail.pipeline.schema.Column;
import dev.laketail.pipeline.schema.Layout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Sorts the log's changes by table until the round ends. Only the log's thread uses it. */
public final class OpenRound implements AutoCloseable {
  private final Map<TableName, TableIntake> tables = new LinkedHashMap<>();
  private final Source source;
  private final String lakeId;
  private final @Nullable String hashKey;
  private final Path spillFolder;
  private @Nullable Map<TableName, Followed> followed;
  private long bytes;
  private int largestRowBytes;
  private boolean hasRecords;

  public OpenRound(Source source, String lakeId, @Nullable String hashKey, Path spillFolder) {
    this.source = source;
    this.lakeId = lakeId;
    this.hashKey = hashKey;
    this.spillFolder = spillFolder;
  }

  public void follow(Intake intake) {
    tables.put(
        intake.table().state().table(),
        new TableIntake(
            intake,
            hashKey,
            spillFolder,
            other -> objection(intake, other),
            other -> swap(intake, other)));
    followed = null;
  }

  public Map<TableName, Followed> followed() {
    if (followed == null) {
      Map<TableName, Followed> current = new HashMap<>();
      tables.forEach(
          (name, intake) -> {
            if (intake.link() == Link.FOLLOWED) {
              current.put(name, intake.followed());
            }
          });
      followed = current;
    }
    return followed;
  }

  public void add(
      Stamp transaction,
      TableName table,
      List<SourceColumn> columns,
      Op op,
      byte @Nullable [] before,
      byte @Nullable [] after) {
    TableIntake intake = tables.get(table);
    if (intake != null && intake.takes(transaction)) {
      int size = intake.add(transaction, columns, op, before, after);
      bytes += size;
      largestRowBytes = Math.max(largestRowBytes, size);
      changed(intake);
    }
  }

  public void gapIn(Stamp transaction, TableName table, Gap gap) {
    ifTaken(transaction, table, intake -> open(transaction, table, intake, gap, false));
  }

  public void cascadedIn(
      Stamp transaction,
      TableName table,
      List<SourceColumn> columns,
      byte[] values,
      String reason) {
    ifTaken(
        transaction,
        table,
        intake -> {
          intake.intake().cascaded().add(columns, values);
          open(transaction, table, intake, new Gap(Gap.Kind.UNLOGGED, reason), true);
        });
  }

  public void signIn(
      Stamp transaction, TableName table, String signature, @Nullable Definition definition) {
    ifTaken(transaction, table, intake -> intake.signIn(transaction, signature, definition));
    followed = null;
  }

  /** Records a gap in every table, where the log stands. */
  public void gapInAll(Position here, Gap gap) {
    tables.values().forEach(intake -> intake.gapAt(stampAt(here), gap, false));
  }

  /**
   * Records that a repair of another table shows changes to have cascaded to this one.
   *
   * @param values rows of the columns' values; null if any row may be concerned
   */
  public void cascadedAt(
      Position here,
      TableName table,
      List<String> columns,
      @Nullable List<byte[]> values,
      String reason) {
    TableIntake intake = tables.get(table);
    if (intake != null) {
      List<SourceColumn> known =
          columns.stream()
              .map(intake.layout()::find)
              .filter(Objects::nonNull)
              .map(Column::source)
              .toList();
      boolean narrow = values != null && known.size() == columns.size();
      if (values != null && narrow) {
        values.forEach(row -> intake.intake().cascaded().add(known, row));
      }
      intake.gapAt(stampAt(here), new Gap(Gap.Kind.UNLOGGED, reason), narrow);
    }
  }

  /** Whether nothing is known to have happened to a table that its stored state lacks. */
  public boolean isSettled(TableName table) {
    return Objects.requireNonNull(tables.get(table)).isAudited();
  }

  /** Appends a table's differences from the source, which was read at a time. */
  public void repair(
      Position here, long readMicros, TableName table, ChangeLog differences, long closes) {
    Stamp stamp = new Stamp(here.order(), readMicros, source.describe(here));
    Objects.requireNonNull(tables.get(table)).repair(stamp, differences, closes);
  }

  /** Asks the source what has happened outside the log. Comes after reading, before committing. */
  public void audit(Position here) {
    source
        .audit(lakeId, signatures(TableIntake::isAudited))
        .forEach((name, drift) -> Objects.requireNonNull(tables.get(name)).found(drift));
    Stamp stamp = stampAt(here);
    tables.values().forEach(intake -> intake.applyFinding(stamp));
    followed = null;
  }

  /** With {@code all}, those count too that were gone or blocked at the last try. */
  public boolean hasDetached(boolean all) {
    return tables.values().stream().anyMatch(intake -> intake.mayRejoin(all));
  }

  /**
   * Lets detached tables take the log again. Their gaps must be stored, as one may need a person.
   */
  public void rejoin(boolean all) {
    Map<TableName, String> detached = signatures(intake -> intake.mayRejoin(all));
    if (!detached.isEmpty()) {
      source
          .rejoin(lakeId, detached)
          .forEach(
              (name, rejoined) ->
                  Objects.requireNonNull(tables.get(name))
                      .rejoin(rejoined, stampAt(rejoined.position())));
      followed = null;
    }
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
      Delivery delivery = intake.endRound(end);
      if (delivery != null) {
        deliveries.add(delivery);
      }
    }
    Round round = new Round(end, deliveries, largestRowBytes);
    bytes = 0;
    largestRowBytes = 0;
    hasRecords = false;
    return round;
  }

  @Override
  public void close() {
    tables.values().forEach(TableIntake::discard);
  }

  /**
   * A table that is being copied, or stands still, cannot tell its children what to look at. Nor
   * can one that may lack the rows which a cascade deletes.
   */
  private void open(
      Stamp transaction, TableName table, TableIntake intake, Gap gap, boolean narrow) {
    boolean unready =
        intake.gapIn(transaction, gap, narrow)
            && (intake.isCopyingAt(transaction.order())
                || intake.intake().table().state().pause() != null);
    if (unready || (narrow && intake.meetsWholeGap())) {
      Gap inherited =
          new Gap(
              Gap.Kind.UNLOGGED,
              "A foreign key may have carried unlogged changes of " + table + " over to it.");
      source.referencesTo(table).stream()
          .map(Reference::child)
          // A busy table that refers to itself would never be done with being read.
          .filter(child -> unready || !child.equals(table))
          .forEach(child -> gapIn(transaction, child, inherited));
    }
  }

  private void ifTaken(Stamp transaction, TableName table, Consumer<TableIntake> action) {
    TableIntake intake = tables.get(table);
    if (intake != null && intake.takes(transaction)) {
      action.accept(intake);
      changed(intake);
    }
  }

  private void changed(TableIntake intake) {
    hasRecords = true;
    if (intake.link() != Link.FOLLOWED) {
      followed = null;
    }
  }

  private Map<TableName, String> signatures(Predicate<TableIntake> wanted) {
    Map<TableName, String> signatures = new HashMap<>();
    tables.forEach(
        (name, intake) -> {
          if (wanted.test(intake)) {
            signatures.put(name, intake.signature());
          }
        });
    return signatures;
  }

  /** A protected table may have taken the name of one that has no settings of its own. */
  @SuppressWarnings("ReferenceEquality")
  private @Nullable String objection(Intake intake, Definition replacement) {
    Layout own = intake.table().state().layout();
    for (Map.Entry<TableName, TableIntake> other : tables.entrySet()) {
      if (intake.settings() == TableSettings.DEFAULT
          && ProtectedColumns.mayHaveReplaced(
              replacement.table(), own, other.getValue().intake().table().state(), source)) {
        return ProtectedColumns.doubt(replacement.table().name(), other.getKey().toString())
            .describe();
      }
    }
    return null;
  }

  private @Nullable String swap(Intake intake, Definition replacement) {
    BronzeState own = intake.table().state();
    return tables.values().stream()
        .map(other -> other.intake().table().state())
        .filter(other -> !other.table().equals(own.table()) && !own.gaps().accepted())
        .filter(
            other ->
                ProtectedColumns.mayHaveSwapped(replacement.table(), own.layout(), other, source))
        .map(
            other ->
                "It may now hold the protected columns of %s. If so, protect them and give it a new name with `as`."
                    .formatted(other.table()))
        .findAny()
        .orElse(null);
  }

  private Stamp stampAt(Position position) {
    return new Stamp(position.order(), Values.nowMicros(), source.describe(position));
  }
}
