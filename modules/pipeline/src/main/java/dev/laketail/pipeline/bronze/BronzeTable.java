package dev.laketail.pipeline.bronze;

import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import dev.laketail.lake.FileSet;
import dev.laketail.lake.ForeignChangeException;
import dev.laketail.lake.IcebergTypes;
import dev.laketail.lake.Lake;
import dev.laketail.lake.LakeTable;
import dev.laketail.lake.LakeTable.Expect;
import dev.laketail.lake.TableContents;
import dev.laketail.pipeline.support.Budget;
import dev.laketail.pipeline.support.Json;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Type;

/** A bronze table and its state, which change together. Thread-safe. */
public final class BronzeTable {
  private static final Pause ROLLED_BACK =
      new Pause(0, "Another program rolled its bronze table back, so changes are missing.", null);

  private final LakeTable table;
  private final AtomicLong lastBatch;
  private volatile BronzeState state;

  private BronzeTable(LakeTable table, BronzeState state) {
    this.table = table;
    this.state = table.meets(Expect.ROWS_KEPT) ? state : state.withGap(ROLLED_BACK);
    this.lastBatch = new AtomicLong(state.totals().lastBatch());
  }

  /** Opens every table of the bronze namespace that laketail made. */
  public static List<BronzeTable> openAll(Lake lake, String namespace) {
    List<BronzeTable> tables = new ArrayList<>();
    for (String name : lake.tableNames(namespace)) {
      LakeTable table = lake.table(namespace, name);
      String progress = table.progress();
      if (progress != null) {
        tables.add(new BronzeTable(table, Json.read(progress, BronzeState.class)));
      }
    }
    return tables;
  }

  public static BronzeTable create(Lake lake, BronzeState state) {
    LakeTable table = lake.table(lake.settings().bronze(), state.definition().name());
    if (table.exists()) {
      throw new LaketailException(
          Kind.FENCED,
          "Another program has just made %s, so this one stops. Run only one laketail for each lake."
              .formatted(table));
    }
    table.publish(
        table.draft(
            BronzeLayout.schema(state.definition().columns()), PartitionSpec.unpartitioned()),
        FileSet.NONE,
        Json.write(state));
    return new BronzeTable(table, state);
  }

  public BronzeState state() {
    return state;
  }

  public TableDefinition definition() {
    return state.definition();
  }

  /** Starts a batch of rows that have these columns, adding any that the table lacks. */
  public synchronized BronzeWriter newBatch(BronzeState.Shape shape) {
    for (LakeColumn column : shape.added()) {
      if (table.files().schema().asStruct().field(column.name()) == null) {
        Type type = IcebergTypes.of(column.type(), () -> 1);
        table.updateSchema(
            schema ->
                schema
                    .addColumn(column.name(), type)
                    .addColumn(BronzeLayout.BEFORE, column.name(), type));
      }
    }
    return new BronzeWriter(
        table.files(), BronzeState.columns(definition(), shape), lastBatch.incrementAndGet());
  }

  public void commit(BronzeWriter batch, UnaryOperator<BronzeState> change) {
    commit(batch.finish(), current -> change.apply(current).plus(batch.totals()));
  }

  public void commit(UnaryOperator<BronzeState> change) {
    commit(FileSet.NONE, change);
  }

  /** Returns a reader of what the table held in that state. */
  public BronzeReader reader(BronzeState asOf, Budget budget, Path spillFolder) {
    return new BronzeReader(this::contents, table.files(), asOf, budget, spillFolder);
  }

  private synchronized void commit(FileSet files, UnaryOperator<BronzeState> change) {
    BronzeState next = change.apply(state);
    try {
      table.commit(files, Json.write(next), Expect.ROWS_KEPT);
    } catch (ForeignChangeException e) {
      if (!table.exists()) {
        throw dropped();
      }
      next = next.withGap(ROLLED_BACK);
      table.commit(files, Json.write(next), Expect.ANYTHING);
    }
    state = next;
  }

  /** Deriving from a bronze table that others have taken rows from would give wrong tables. */
  private synchronized TableContents contents() {
    TableContents contents;
    try {
      contents = table.contents(Expect.ROWS_KEPT);
    } catch (ForeignChangeException e) {
      throw new LaketailException(Kind.TABLE, ROLLED_BACK.reason(), e);
    }
    if (contents.records() != state.totals().records() || !contents.deleteFiles().isEmpty()) {
      throw new LaketailException(
          Kind.TABLE, "Another program deleted or added rows in " + table + ".");
    }
    return contents;
  }

  private LaketailException dropped() {
    return new LaketailException(
        Kind.FAILURE,
        "%s was dropped while laketail was writing to it. Drop its silver and history tables too, then start again to copy it afresh."
            .formatted(table));
  }
}
