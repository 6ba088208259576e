package dev.laketail.pipeline;

import static dev.laketail.pipeline.ChangingSimulation.NEVER;
import static dev.laketail.pipeline.ChangingTable.BODY;
import static dev.laketail.pipeline.ChangingTable.CODE;
import static dev.laketail.pipeline.ChangingTable.ID;
import static dev.laketail.pipeline.ChangingTable.PARENT;
import static dev.laketail.pipeline.ChangingTable.SECRET;
import static dev.laketail.pipeline.ChangingTable.SEEN;
import static dev.laketail.pipeline.ChangingTable.ZONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.pipeline.ChangingDatabase.Weather;
import dev.laketail.pipeline.ChangingTable.Event;
import dev.laketail.pipeline.Request.Kind;
import dev.laketail.pipeline.repair.Repair;
import dev.laketail.pipeline.schema.Edit;
import dev.laketail.pipeline.schema.Verdict;
import dev.laketail.pipeline.support.Budget;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sequences that chance seldom brings about. */
class RepairTest {
  private static final TableSettings SETTINGS =
      new TableSettings(
          null,
          List.of(),
          true,
          List.of(),
          List.of("secret"),
          List.of("email"),
          List.of(),
          true,
          List.of(),
          List.of());

  @TempDir Path folder;
  private ChangingSimulation simulation;
  private ChangingDatabase database;
  private ChangingTable leaf;
  private ChangingTable middle;
  private List<String> wholeReads;

  @BeforeEach
  void copyBothTables() {
    simulation = new ChangingSimulation(folder, SETTINGS);
    simulation.exact = false;
    database = simulation.database;
    leaf = database.leaf;
    middle = database.middle;
    database.commit(middle.insert(100, 50), leaf.insert(200, 100));
    simulation.run(NEVER, 0);
    wholeReads = simulation.source().wholeReads;
    wholeReads.clear();
  }

  @Test
  void anUnexplainedLossOfOverATenthWaitsForAPerson() {
    fillLeaf();
    leaf.rewrite(row -> (long) row.get(ID) >= 1900 ? null : row);
    database.loseLog();
    simulation.run(NEVER, 0);

    assertThat(simulation.status("leaf").problem()).contains("would delete 200 of 1,", "--accept");
    assertThat(simulation.ask(Kind.RESYNC, "leaf").repair()).isNull();
    assertThat(simulation.status("leaf").rows()).isEqualTo(leaf.rows().size() + 200);

    assertThat(simulation.ask(Kind.RESYNC_AND_ACCEPT, "leaf").repair())
        .isEqualTo(new Repair(0, 0, 200));
    simulation.check();
  }

  @Test
  void aSmallerLossOrAnExplainedOneIsRepairedByItself() {
    fillLeaf();
    leaf.rewrite(row -> (long) row.get(ID) >= 2000 ? null : row);
    database.loseLog();
    simulation.drainAndCheck();

    database.alterUnannounced(leaf, table -> table.rewrite(row -> null));
    simulation.drainAndCheck();
  }

  @Test
  void allGapsOfABacklogCostOneRead() {
    for (long id = 300; id < 320; id++) {
      database.alterUnannounced(leaf, table -> table.rewrite(row -> row));
      database.commit(leaf.insert(id, 0));
    }
    simulation.budget = new Budget(1, 1 << 20, 50, 1 << 20, 0);
    simulation.drainAndCheck();

    assertThat(wholeReads).containsExactly("leaf");
  }

  @Test
  void cascadesReachTheSecondLevelWithoutReadingEitherTableWhole() {
    LongStream.of(50, 1, 2, 3).forEach(database::deleteParent);
    simulation.drainAndCheck();

    assertThat(wholeReads).isEmpty();
  }

  @Test
  void aCascadeReachesTheChildrenOfAKeyThatIsTakenAgainBeforeTheRepair() {
    database.deleteParent(50);
    database.commit(middle.insert(100, 51));
    simulation.drainAndCheck();
  }

  @Test
  void aCascadeReachesTheChildrenOfARowThatTheLakeNeverHad() {
    middle.insert(101, 51);
    database.alterUnannounced(middle, table -> table.rewrite(row -> row));
    database.commit(leaf.insert(201, 101));
    database.deleteParent(51);
    simulation.drainAndCheck();
  }

  @Test
  void aCascadeIsRepairedAfterAnotherColumnHasTakenTheNameOfItsOwn() {
    database.deleteParent(50);
    database.alterUnannounced(middle, table -> table.swapNames(PARENT, SEEN));
    simulation.drainAndCheck();
  }

  @Test
  void aVerificationThatRepairsMendsAColumnThatStillWaits() {
    database.alterUnannounced(leaf, table -> table.add("tier"));
    simulation.run(NEVER, 0);
    Field tier =
        leaf.allFields().values().stream()
            .filter(each -> each.name().equals("tier"))
            .findAny()
            .orElseThrow();
    leaf.rewrite(row -> ChangingTable.with(row, tier.id(), tier.value(1)));
    database.commit();

    simulation.ask(Kind.VERIFY_AND_REPAIR, "leaf");

    simulation.approveEverything(simulation.checks.get(0));
    simulation.check();
  }

  @Test
  void columnsThatSwapTheirNamesDuringAVerificationRaiseNoAlarm() {
    simulation.source().beforeWholeRead =
        () -> {
          if (wholeReads.size() == 1) {
            database.alterUnannounced(leaf, table -> table.swapNames(ZONE, SEEN));
          }
        };

    assertThat(simulation.ask(Kind.VERIFY, "leaf").verification().examples()).isEmpty();
  }

  @Test
  void aSoftlyDeletedKeyThatComesBackUnderAnotherIdentityIsOneRow() {
    database.commit(leaf.delete(200));
    database.alterUnannounced(leaf, table -> table.identifyBy(CODE));
    database.commit(leaf.insert(200, 100));
    simulation.drainAndCheck();
  }

  @Test
  void aDroppedColumnKeepsItsNameWhileItWaitsThoughAnOlderOneHadItToo() {
    database.alterUnannounced(
        leaf,
        table -> {
          table.drop("price");
          table.add("price");
        });
    simulation.run(NEVER, 0);
    simulation.approveEverything(simulation.checks.get(0));
    database.alterUnannounced(leaf, table -> table.drop("price"));
    simulation.drainAndCheck();
  }

  @Test
  void aRowFromTheTransactionThatAddsANewKeyIsNotLeftOver() {
    database.alterAfter(leaf.insert(201, 0), Alteration::addKey);
    simulation.drainAndCheck();
  }

  @Test
  void anExcludedColumnThatSwapsNamesWithAClearOneJustBeforeAReadLeaksNothing() {
    simulation.source().beforeWholeRead =
        () -> {
          if (wholeReads.size() == 1) {
            database.alterUnannounced(leaf, table -> table.swapNames(SECRET, BODY));
            database.write(Weather.STILL, 5, 5);
          }
        };

    simulation.ask(Kind.RESYNC, "leaf");

    assertThat(simulation.changes("leaf", Verdict.WAITING))
        .map(SchemaChange::kind)
        .containsExactly(Edit.Kind.DROP);
    simulation.checkBronzeAndSecrets();
  }

  private void fillLeaf() {
    database.commit(
        LongStream.range(1000, 2100).mapToObj(id -> leaf.insert(id, 0)).toArray(Event[]::new));
    simulation.run(NEVER, 0);
  }
}
