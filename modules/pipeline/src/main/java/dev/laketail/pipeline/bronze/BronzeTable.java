package dev.laketail.pipeline.bronze;

import dev.laketail.core.Json;
import dev.laketail.core.LaketailException;
import dev.laketail.core.LaketailException.Kind;
import dev.laketail.lake.FileSet;
import dev.laketail.lake.ForeignChangeException;
import dev.laketail.lake.Lake;
import dev.laketail.lake.LakeTable;
import dev.laketail.lake.LakeTable.Expect;
import dev.laketail.lake.TableContents;
import dev.laketail.lake.TableFiles;
import dev.laketail.pipeline.schema.Layout;
import dev.laketail.pipeline.schema.Pause;
import dev.laketail.pipeline.schema.TableDefinition;
import dev.laketail.pipeline.support.Budget;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.apache.iceberg.PartitionSpec;

/** A bronze table and its state, which change together. Thread-safe. */
public final class BronzeTable {
  private static final Pause ROLLED_BACK =
      new Pause(0, "Another program rolled its bronze table back, so changes are missing.", null);

  private final LakeTable table;
  private final AtomicLong lastBatch;
  private volatile BronzeState state;

  private BronzeTable(LakeTable table, BronzeState state) {
    this.table = table;
    this.state = table.meets(Expect.ROWS_KEPT) ? state : state.withDamage(ROLLED_BACK);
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
        table.draft(BronzeLayout.schema(state.layout()), PartitionSpec.unpartitioned()),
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

  /** Gives the table the columns of a layout, before rows that have them are committed. */
  public synchronized void adopt(Layout layout) {
    try {
      table.adopt(BronzeLayout.schema(layout), Expect.ROWS_KEPT);
    } catch (ForeignChangeException e) {
      commit(current -> current); // This records the damage.
      table.adopt(BronzeLayout.schema(layout), Expect.ROWS_KEPT);
    }
  }

  public BronzeWriter newBatch(Layout layout) {
    return new BronzeWriter(files(layout), layout, lastBatch.incrementAndGet());
  }

  public void commit(BronzeWriter batch, UnaryOperator<BronzeState> change) {
    commit(batch.finish(), current -> change.apply(current).plus(batch.totals()));
  }

  public void commit(UnaryOperator<BronzeState> change) {
    commit(FileSet.NONE, change);
  }

  /** Returns a reader of what the table held in that state. */
  public BronzeReader reader(BronzeState asOf, Budget budget, Path spillFolder) {
    return new BronzeReader(this::contents, files(asOf.layout()), asOf, budget, spillFolder);
  }

  private TableFiles files(Layout layout) {
    return table.files().withSchema(BronzeLayout.schema(layout));
  }

  private synchronized void commit(FileSet files, UnaryOperator<BronzeState> change) {
    BronzeState next = change.apply(state);
    try {
      table.commit(files, Json.write(next), Expect.ROWS_KEPT);
    } catch (ForeignChangeException e) {
      if (!table.exists()) {
        throw dropped();
      }
      next = next.withDamage(ROLLED_BACK);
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
