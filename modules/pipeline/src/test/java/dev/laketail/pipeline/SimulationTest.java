package dev.laketail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.lake.Lake;
import dev.laketail.lake.LakeSettings;
import dev.laketail.pipeline.SimulatedTable.Kind;
import dev.laketail.pipeline.support.LocalFile;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SimulationTest {
  @TempDir Path folder;

  /** {@code -Dseeds=500} searches further, and {@code -DfirstSeed} starts elsewhere. */
  static LongStream seeds() {
    long first = Long.getLong("firstSeed", 0);
    return LongStream.range(first, first + Long.getLong("seeds", 12));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void allThreeTablesAgreeWithTheModelWhateverHappens(long seed) {
    Simulation simulation = new Simulation(folder, seed);
    Random random = simulation.random;
    Kind kind = Kind.values()[(int) (seed % Kind.values().length)];
    simulation.addTable("first", kind);
    int runs = 5;
    int secondArrives = random.nextInt(runs);
    for (int run = 0; run < runs; run++) {
      if (run == secondArrives) {
        simulation.addTable("second", Kind.KEYED);
      }
      simulation.source.write(random.nextInt(20));
      simulation.source.keepWriting(random.nextInt(40));
      simulation.pickBudget();
      simulation.run(random.nextInt(70), 2);
      simulation.checkWholeTransactions();
      switch (random.nextInt(10)) {
        case 0, 4, 5 -> LocalFile.deleteTree(simulation.state);
        case 1 -> simulation.pickSettings("first", kind);
        case 2 -> drop(simulation, TableIdentifier.of("silver", "first"));
        case 3 -> drop(simulation, TableIdentifier.of("gold", "first_history"));
        default -> {}
      }
    }
    simulation.drainAndCheck();
  }

  @Test
  void aCrashAtEveryStepOfTheFirstSnapshotLosesAndDoublesNothing() {
    boolean crashed = true;
    int keyReads = 0;
    for (int step = 0; crashed; step++) {
      Simulation simulation = new Simulation(folder.resolve("at" + step), 7);
      simulation.addTable("items", Kind.KEYED);
      simulation.source.keepWriting(12);
      crashed = !simulation.run(step, 0);
      simulation.checkWholeTransactions();
      simulation.drainAndCheck();
      keyReads += simulation.source.keyReads;
    }
    assertThat(keyReads).as("rows that moved between chunks were read again").isPositive();
  }

  @Test
  void aCrashAtEveryStepOfARoundLosesAndDoublesNothingAndNeedsNoRebuild() {
    Simulation simulation = new Simulation(folder, 11);
    simulation.addTable("one", Kind.KEYED);
    simulation.addTable("other", Kind.KEYLESS);
    simulation.drainAndCheck();
    long firstSnapshot = oldestAncestor(simulation);
    boolean crashed = true;
    for (int step = 0; crashed; step++) {
      simulation.source.write(3);
      crashed = !simulation.run(step, 0);
      simulation.checkWholeTransactions();
      simulation.drainAndCheck();
    }
    assertThat(oldestAncestor(simulation)).isEqualTo(firstSnapshot);
  }

  @Test
  void truncatesInQuickSuccessionLeaveExactlyTheLaterRows() {
    for (Kind kind : Kind.values()) {
      Simulation simulation = new Simulation(folder.resolve(kind.name()), 3);
      simulation.addTable("items", kind);
      simulation.source.tables.values().forEach(table -> table.truncatePercent = 8);
      simulation.drainAndCheck();
      simulation.source.write(60);
      simulation.drainAndCheck();
    }
  }

  @Test
  void aBronzeTableThatLostRowsPausesInsteadOfEmptyingSilver() {
    Simulation simulation = new Simulation(folder, 5);
    simulation.addTable("items", Kind.KEYLESS);
    simulation.drainAndCheck();
    try (Lake lake = simulation.openLake()) {
      Table bronze = lake.catalog().loadTable(TableIdentifier.of("bronze", "items"));
      bronze.newDelete().deleteFromRowFilter(Expressions.equal("_op", "r")).commit();
    }
    LocalFile.deleteTree(simulation.state);

    simulation.run(Long.MAX_VALUE, 0);

    TableStatus status = StatusReader.read(LakeSettings.at(simulation.lakePath)).tables().get(0);
    assertThat(status.phase()).isEqualTo(TableStatus.Phase.PAUSED);
    assertThat(status.problem()).contains("deleted or added rows in bronze.items");
    simulation.checkWholeTransactions();
  }

  private static long oldestAncestor(Simulation simulation) {
    try (Lake lake = simulation.openLake()) {
      return SnapshotUtil.oldestAncestor(
              lake.catalog().loadTable(TableIdentifier.of("gold", "one_history")))
          .snapshotId();
    }
  }

  private static void drop(Simulation simulation, TableIdentifier table) {
    try (Lake lake = simulation.openLake()) {
      lake.catalog().dropTable(table, false);
    }
  }
}
