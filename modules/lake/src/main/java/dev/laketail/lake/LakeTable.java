package dev.laketail.lake;

import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.Transactions;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg table whose commits carry progress. A commit lands once or not at all, and only on top
 * of the last commit that this handle saw; otherwise the writer is fenced.
 */
public final class LakeTable {
  private static final int COMMIT_ATTEMPTS = 5;
  private static final int KEPT_SNAPSHOTS = 100;

  private static final Map<String, String> PROPERTIES =
      Map.of(
          TableProperties.FORMAT_VERSION, "2",
          TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
          TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "20",
          TableProperties.COMMIT_NUM_RETRIES, "0");

  private final Catalog catalog;
  private final TableIdentifier name;
  private @Nullable TableOperations operations;
  private @Nullable CommitMark mark;

  /** What a commit needs of other engines' commits since our last one. */
  public enum Expect {
    ANYTHING,
    /** They did not roll back. */
    ROWS_KEPT,
    /** They did nothing but compact. */
    SAME_ROWS,
    /** There were none, so every row is where we left it. */
    UNTOUCHED
  }

  /** The new and empty form of a table, which readers see only once it is committed. */
  public record Draft(TableOperations operations, TableMetadata metadata) {
    public TableFiles files() {
      return new TableFiles(metadata, operations.temp(metadata));
    }
  }

  LakeTable(Catalog catalog, TableIdentifier name) {
    this.catalog = catalog;
    this.name = name;
    mark = CommitMark.of(reload());
  }

  public synchronized boolean exists() {
    return operations != null;
  }

  /** Returns the progress of the last commit, or null if the table is missing or not ours. */
  public synchronized @Nullable String progress() {
    return mark == null ? null : mark.progress();
  }

  /** Whether the table, as last loaded, is as a commit with this expectation needs it. */
  public synchronized boolean meets(Expect expectation) {
    return operations != null && meets(expectation, operations.current());
  }

  public synchronized TableFiles files() {
    return new TableFiles(loaded().current(), loaded());
  }

  /**
   * Looks at the table as it is now.
   *
   * @throws ForeignChangeException if it is not as expected
   */
  public synchronized void require(Expect expectation) {
    try {
      check(loaded().refresh(), Expect.ANYTHING);
    } catch (NoSuchTableException e) {
      operations = null;
    }
    if (!meets(expectation)) {
      throw new ForeignChangeException(name.toString());
    }
  }

  public synchronized TableContents contents(Expect expectation) {
    require(expectation);
    return new TableContents(loaded().current(), loaded().io());
  }

  /** Lists the files of the table as it is now, whoever has changed it. */
  public synchronized List<LiveFile> liveFiles() {
    return PositionDeletes.read(files(), contents(Expect.ANYTHING));
  }

  /**
   * Lists all rows' whereabouts, and takes other engines' compactions so far as our own, so that
   * {@link Expect#UNTOUCHED} holds from here on.
   */
  public synchronized List<LiveFile> locateRows(Expect expectation) {
    TableContents contents = contents(expectation);
    CommitMark last = Objects.requireNonNull(mark);
    mark = last.movedTo(loaded().current());
    return PositionDeletes.read(files(), contents);
  }

  public synchronized Draft draft(Schema schema, PartitionSpec spec) {
    TableMetadata current = reload();
    if (current != null && CommitMark.of(current) == null) {
      throw new LaketailException(
          Kind.SETUP,
          "The lake has a table %s that laketail did not make. Choose another name with `as`, or another namespace."
              .formatted(name));
    }
    if (current == null) {
      mark = null;
    }
    BaseTransaction transaction =
        (BaseTransaction)
            catalog
                .buildTable(name, current == null ? new Schema() : current.schema())
                .withProperties(PROPERTIES)
                .createOrReplaceTransaction();
    // Iceberg numbers a new schema's fields itself, but keeps the ids of names that it knows.
    TableMetadata known = withSchema(transaction.currentMetadata(), schema);
    return new Draft(
        transaction.underlyingOps(),
        known.buildReplacement(schema, spec, SortOrder.unsorted(), known.location(), Map.of()));
  }

  /** Creates the table from a draft, or replaces all that it held, in one commit. */
  public synchronized void publish(Draft draft, FileSet files, String progress) {
    commit(
        draft.operations(),
        Expect.ANYTHING,
        progress,
        conditional -> {
          Transaction transaction =
              Transactions.createOrReplaceTableTransaction(
                  name.toString(), conditional, draft.metadata());
          if (!files.isEmpty()) {
            add(files, transaction.newRowDelta());
          }
          transaction.commitTransaction();
        });
  }

  /**
   * Adds files, if any, and records the progress.
   *
   * @throws ForeignChangeException if the table is not as expected
   */
  public synchronized void commit(FileSet files, String progress, Expect expectation) {
    commit(
        loaded(),
        expectation,
        progress,
        conditional -> {
          if (files.isEmpty()) {
            TableMetadata base = conditional.refresh();
            conditional.commit(base, base);
          } else {
            add(files, new BaseTable(conditional, name.toString()).newRowDelta());
          }
        });
  }

  /**
   * Gives the table these fields, under their ids, if it does not have them yet. Its files must be
   * readable so. Columns that other engines have added stay.
   */
  public synchronized void adopt(Schema schema, Expect expectation) {
    Schema present = loaded().current().schema();
    List<Types.NestedField> fields = new ArrayList<>(schema.columns());
    present.columns().stream()
        .filter(field -> field.fieldId() > schema.highestFieldId())
        .filter(field -> schema.caseInsensitiveFindField(field.name()) == null)
        .forEach(fields::add);
    Schema next = new Schema(fields);
    if (!withoutComments(next).equals(withoutComments(present))) {
      commit(
          loaded(),
          expectation,
          Objects.requireNonNull(mark).progress(),
          conditional -> {
            TableMetadata base = conditional.refresh();
            conditional.commit(base, withSchema(base, next));
          });
    }
  }

  @Override
  public String toString() {
    return name.toString();
  }

  private static Map<Integer, String> withoutComments(Schema schema) {
    Map<Integer, String> fields = new HashMap<>();
    schema
        .idToName()
        .forEach(
            (id, path) -> {
              Type type = schema.findType(id);
              fields.put(id, path + " " + (type.isPrimitiveType() ? type : type.typeId()));
            });
    return fields;
  }

  private static TableMetadata withSchema(TableMetadata table, Schema schema) {
    return TableMetadata.buildFrom(table)
        .setCurrentSchema(schema, Math.max(table.lastColumnId(), schema.highestFieldId()))
        .build();
  }

  private static void add(FileSet files, RowDelta delta) {
    files.data().forEach(delta::addRows);
    files.deletes().forEach(delta::addDeletes);
    delta
        .scanManifestsWith(CallingThread.EXECUTOR)
        .writeManifestsWith(CallingThread.EXECUTOR, 1)
        .commit();
  }

  private void commit(
      TableOperations target,
      Expect expectation,
      String progress,
      Consumer<TableOperations> change) {
    String id = CommitMark.newId();
    AtomicReference<TableMetadata> offered = new AtomicReference<>();
    TableOperations conditional =
        new ConditionalOperations(
            target,
            (base, changed) -> {
              check(base, expectation);
              return offered.updateAndGet(
                  earlier -> CommitMark.stamp(expireSnapshots(changed), id, progress));
            });
    for (int attempt = 1; ; attempt++) {
      try {
        change.accept(conditional);
        operations = target;
        mark = CommitMark.of(offered.get());
        return;
      } catch (CommitStateUnknownException | NoSuchTableException e) {
        TableMetadata current = reload();
        CommitMark found = CommitMark.of(current);
        if (found != null && found.id().equals(id)) {
          mark = found;
          return;
        }
        check(current, expectation);
        if (attempt == COMMIT_ATTEMPTS) {
          throw new LaketailException(
              Kind.FAILURE,
              "The catalog refused %d times to commit to %s: %s. Nothing is lost; start again once it works."
                  .formatted(attempt, name, rootCause(e)),
              e);
        }
      }
    }
  }

  private void check(@Nullable TableMetadata base, Expect expectation) {
    if (base == null && mark != null) {
      throw new ForeignChangeException(name.toString());
    }
    CommitMark found = CommitMark.of(base);
    if (!Objects.equals(found == null ? null : found.id(), mark == null ? null : mark.id())) {
      throw new LaketailException(
          Kind.FENCED,
          "Another laketail has taken over %s, so this one stops. Run only one for each lake."
              .formatted(name));
    }
    if (base != null && !meets(expectation, base)) {
      throw new ForeignChangeException(name.toString());
    }
  }

  private boolean meets(Expect expectation, TableMetadata table) {
    return switch (expectation) {
      case ANYTHING -> true;
      case ROWS_KEPT -> mark != null && !mark.isUndoneIn(table);
      case SAME_ROWS -> mark != null && mark.isOnlyCompactedIn(table);
      case UNTOUCHED -> mark != null && mark.isCurrentIn(table);
    };
  }

  /** Keeps the metadata small. No file is deleted, so running queries are safe. */
  private static TableMetadata expireSnapshots(TableMetadata table) {
    int excess = table.snapshots().size() - KEPT_SNAPSHOTS;
    if (excess < KEPT_SNAPSHOTS / 5) {
      return table;
    }
    List<Long> named = table.refs().values().stream().map(ref -> ref.snapshotId()).toList();
    return TableMetadata.buildFrom(table)
        .removeSnapshots(
            table.snapshots().subList(0, excess).stream()
                .map(snapshot -> snapshot.snapshotId())
                .filter(snapshotId -> !named.contains(snapshotId))
                .toList())
        .build();
  }

  private @Nullable TableMetadata reload() {
    try {
      operations = ((HasTableOperations) catalog.loadTable(name)).operations();
      return operations.current();
    } catch (NoSuchTableException e) {
      operations = null;
      return null;
    }
  }

  private TableOperations loaded() {
    if (operations == null) {
      throw new ForeignChangeException(name.toString());
    }
    return operations;
  }

  private static String rootCause(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null ? String.valueOf(failure.getMessage()) : rootCause(cause);
  }
}
