package dev.laketail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.Change;
import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.SourceTable;
import dev.laketail.lake.Lake;
import dev.laketail.lake.LakeSettings;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.bronze.ChangeLog;
import dev.laketail.pipeline.capture.Delivery;
import dev.laketail.pipeline.derive.Deriver;
import dev.laketail.pipeline.derive.Workshop;
import dev.laketail.pipeline.support.Budget;
import dev.laketail.pipeline.support.RunControl;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Bronze written by hand, also in orders that a database's own log never gives. */
class DeriverTest {
  private static final Budget BUDGET = new Budget(2, 1 << 20, 1 << 20, 1 << 20, 0);

  @TempDir Path folder;
  private Lake lake;
  private BronzeTable bronze;
  private Deriver deriver;
  private long firstSnapshot;

  @BeforeEach
  void beginWithTwoRows() {
    lake = Lake.openOrCreate(LakeSettings.at(folder));
    List<String> key = List.of("id");
    SourceTable source =
        new SourceTable(new TableName("public", "t"), true, Item.COLUMNS, key, key, List.of(), 0);
    TablePlan plan = TablePlan.ofNew(source, "t", TableSettings.DEFAULT, null);
    BronzeState.Copy empty = new BronzeState.Copy(List.of(), 0, 0, 1L);
    bronze =
        BronzeTable.create(
            lake,
            BronzeState.initial(plan.definition(), "", new Position(1, ""), "").withCopy(empty));
    Workshop workshop =
        new Workshop(lake, folder.resolve("state"), BUDGET, Runnable::run, new RunControl());
    deriver = new Deriver(bronze, plan::rules, workshop);
    arrive(write(Op.INSERT, 10, 1, "a"), write(Op.INSERT, 11, 2, "x"));
    firstSnapshot = oldestAncestor();
  }

  @AfterEach
  void closeLake() {
    deriver.close(false);
    lake.close();
  }

  @Test
  void aLateUpdateTakesItsPlaceInHistoryAndFillsLaterUnsentCells() {
    arrive(write(Op.UPDATE, 30, 1, null), write(Op.UPDATE, 31, 2, "y"));
    arrive(write(Op.UPDATE, 20, 1, "b"), write(Op.UPDATE, 40, 2, "z"));
    arrive(write(Op.UPDATE, 50, 1, "c"));

    assertThat(silver()).containsExactlyInAnyOrder("1 c", "2 z");
    assertThat(history())
        .containsExactlyInAnyOrder(
            "1 a 10 20",
            "1 b 20 30",
            "1 b 30 50",
            "1 c 50 null",
            "2 x 11 31",
            "2 y 31 40",
            "2 z 40 null");
    assertThat(oldestAncestor()).as("only the key was derived again").isEqualTo(firstSnapshot);
  }

  @Test
  void aReplayDoublesNothingAndRevivesNothing() {
    Change update = write(Op.UPDATE, 20, 1, "b");
    arrive(update, delete(21, 2));
    arrive(update);
    arrive(write(Op.INSERT, 10, 1, "a"), write(Op.INSERT, 11, 2, "x"));

    assertThat(silver()).containsExactly("1 b");
    assertThat(history()).containsExactlyInAnyOrder("1 a 10 20", "1 b 20 null", "2 x 11 21");
    assertThat(oldestAncestor()).isEqualTo(firstSnapshot);
  }

  @Test
  void aChangeFromBeforeATruncateDoesNotOutliveIt() {
    arrive(new Change(Op.TRUNCATE, stamp(30), 0, null, null), write(Op.INSERT, 31, 1, "c"));
    arrive(write(Op.INSERT, 20, 3, "late"));

    assertThat(silver()).containsExactly("1 c");
    assertThat(history())
        .containsExactlyInAnyOrder("1 a 10 30", "2 x 11 30", "3 late 20 30", "1 c 31 null");
  }

  @Test
  void aLateValueFollowsItsRowToANewKey() {
    Change moved = write(Op.UPDATE, 30, 5, null);
    arrive(new Change(Op.UPDATE, moved.stamp(), 0, delete(30, 1).before(), moved.after()));
    arrive(write(Op.UPDATE, 20, 1, "b"));

    assertThat(silver()).containsExactlyInAnyOrder("5 b", "2 x");
    assertThat(history())
        .containsExactlyInAnyOrder("1 a 10 20", "1 b 20 30", "5 b 30 null", "2 x 11 null");
  }

  @Test
  void aCompactionOfHistoryBetweenTwoStepsNeedsNoRebuild() {
    Table history = lake.catalog().loadTable(TableIdentifier.of("gold", "t_history"));
    history.rewriteManifests().clusterBy(file -> 0).commit();

    arrive(write(Op.UPDATE, 20, 1, "b"));

    assertThat(history()).containsExactlyInAnyOrder("1 a 10 20", "1 b 20 null", "2 x 11 null");
    assertThat(oldestAncestor()).isEqualTo(firstSnapshot);
  }

  private void arrive(Change... changes) {
    try (ChangeLog log = new ChangeLog(folder)) {
      Arrays.stream(changes).forEach(log::add);
      Delivery delivery =
          new Delivery(
              bronze,
              log,
              changes.length,
              new Position(1, ""),
              1,
              bronze.state().shape(),
              gaps -> gaps);
      assertThat(deriver.advance(Long.MAX_VALUE, List.of(delivery.commit(BUDGET))))
          .isInstanceOf(Deriver.Done.class);
    }
    assertThat(bronze.state().pause()).isNull();
  }

  /** A null body is unsent. Every write also changes a counter. */
  private static Change write(Op op, int order, long id, String body) {
    Item row = new Item(id, 0, "", body, order, 0);
    return new Change(op, stamp(order), 0, null, row.cells(body != null));
  }

  private static Change delete(int order, long id) {
    return new Change(
        Op.DELETE, stamp(order), 0, new Item(id, 0, "", "", 0, 0).identityCells(0), null);
  }

  private static Stamp stamp(long order) {
    return new Stamp(order, order, "");
  }

  private List<String> silver() {
    return LakeRows.of(lake, "silver", "t").stream()
        .map(row -> row.getField("id") + " " + row.getField("body"))
        .toList();
  }

  private List<String> history() {
    return LakeRows.of(lake, "gold", "t_history").stream()
        .map(
            row ->
                "%s %s %s %s"
                    .formatted(
                        row.getField("id"),
                        row.getField("body"),
                        LakeRows.micros(row, "_valid_from"),
                        LakeRows.micros(row, "_valid_to")))
        .toList();
  }

  private long oldestAncestor() {
    return SnapshotUtil.oldestAncestor(lake.catalog().loadTable(TableIdentifier.of("silver", "t")))
        .snapshotId();
  }
}
