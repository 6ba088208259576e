package dev.laketail.pipeline;

import static dev.laketail.pipeline.ChangingSimulation.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.pipeline.ChangingDatabase.Weather;
import dev.laketail.pipeline.Request.Kind;
import dev.laketail.pipeline.repair.Verification;
import dev.laketail.pipeline.repair.Verification.Difference;
import dev.laketail.pipeline.schema.Edit;
import dev.laketail.pipeline.schema.Verdict;
import dev.laketail.pipeline.support.LocalFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Schema changes, verdicts, gaps, repairs and crashes, all at random times. */
class ChangingSimulationTest {
  @TempDir Path folder;
  private ChangingSimulation simulation;
  private ChangingDatabase database;
  private Random random;
  private Weather weather;

  /** {@code -Dseeds=500} searches further, and {@code -DfirstSeed} starts elsewhere. */
  static LongStream seeds() {
    long first = Long.getLong("firstSeed", 0);
    return LongStream.range(first, first + Long.getLong("seeds", 10));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void theLakeEqualsTheSourceAndARebuildEqualsTheLiveTables(long seed) {
    begin(seed);
    for (int step = 0; step < 6; step++) {
      simulation.pickBudget();
      takeStep();
      if (random.nextInt(4) == 0) {
        LocalFile.deleteTree(simulation.state);
      }
    }
    simulation.drainAndCheck();
    simulation.checkRebuild();
    if (!simulation.appliesSchemaChanges) {
      simulation.checks.forEach(simulation::approveEverything);
      simulation.check();
    }
    simulation.checkBronzeAndSecrets();
  }

  /** Any five seeds in a row have each kind of table, and any three a calm one. */
  private void begin(long seed) {
    SimulatedTable.Kind[] kinds = SimulatedTable.Kind.values();
    int kind = (int) (seed % (kinds.length + 1));
    boolean declared = kind == kinds.length;
    simulation =
        new ChangingSimulation(
            folder, seed, declared ? SimulatedTable.Kind.KEYLESS : kinds[kind], declared);
    database = simulation.database;
    random = simulation.random;
    weather = seed % 3 == 0 ? Weather.CALM : Weather.ROUGH;
    simulation.exact = weather == Weather.CALM;
    simulation.appliesSchemaChanges = random.nextInt(4) == 0;
    simulation.commitInterval = Duration.ofMillis(random.nextBoolean() ? 50 : 3_600_000);
    database.write(simulation.exact ? Weather.STILL : weather, 0, random.nextInt(25));
    if (!simulation.run(random.nextInt(90), 1) && (simulation.exact || random.nextBoolean())) {
      simulation.run(NEVER, 0);
    }
  }

  private void takeStep() {
    database.write(weather, random.nextInt(15), random.nextInt(25));
    int choice = random.nextInt(weather == Weather.ROUGH ? 14 : 10);
    if (choice < 2 || database.entered.size() < 2) {
      simulation.run(random.nextInt(60), 1);
      return;
    }
    switch (choice) {
      case 2 -> simulation.survives(random.nextInt(40), 1, this::giveAnyCommand);
      case 3, 4 -> simulation.survives(10 + random.nextInt(80), 2, this::commandALiveRun);
      case 5 -> {
        assertThat(simulation.run(NEVER, 1)).isTrue();
        simulation.checkRebuild();
      }
      case 6, 7, 8 -> {
        simulation.drainAndCheck();
        giveKnownVerdict(any(simulation.checks));
        simulation.check();
      }
      case 9 -> verifyUnderWrites();
      case 10 -> {
        database.loseLog();
        simulation.run(random.nextInt(60), 1);
      }
      case 11 -> writeSilentlyAndVerify();
      case 12 -> replaceTable();
      default -> {
        if (random.nextBoolean()) {
          writeSilentlyAndVerify();
        } else {
          moveToAnotherDatabase();
        }
      }
    }
  }

  private void commandALiveRun() {
    simulation.whileRunning(
        () -> {
          giveAnyCommand();
          database.write(weather, random.nextInt(8), random.nextInt(15));
          if (weather == Weather.ROUGH && random.nextInt(4) == 0) {
            database.loseLog();
          }
          giveAnyCommand();
        });
  }

  private void giveAnyCommand() {
    String table = any(simulation.checks).name;
    List<SchemaChange> waiting =
        simulation.changes(table, Verdict.WAITING).stream()
            .filter(change -> !change.column().isEmpty())
            .toList();
    if (waiting.isEmpty() || random.nextInt(3) == 0) {
      Kind kind = any(List.of(Kind.RESYNC, Kind.VERIFY_AND_REPAIR, Kind.REBUILD, Kind.APPROVE));
      simulation.verdictsUnknown |= kind == Kind.APPROVE;
      simulation.ask(kind, table);
    } else {
      SchemaChange change = any(waiting);
      boolean rejects = change.kind() == Edit.Kind.ADD && random.nextBoolean();
      simulation.verdictsUnknown = true;
      simulation.ask(rejects ? Kind.REJECT : Kind.APPROVE, table, change.column());
    }
  }

  /** The lake knows of every change, so the model can tell what the verdict takes in. */
  private void giveKnownVerdict(TableCheck check) {
    List<Field> waiting = new ArrayList<>();
    for (Field field : check.table.allFields().values()) {
      String approved = check.approved.get(field.id());
      boolean live = check.table.shape().field(field.id()) != null;
      if (live
          ? field.role() != Field.Role.EXCLUDED && !field.name().equals(approved)
          : approved != null) {
        waiting.add(live ? field : field.named(approved));
      }
    }
    // A verdict is on every column that has had the name.
    waiting.removeIf(
        field ->
            check.table.shapes.stream()
                .flatMap(shape -> shape.fields().stream())
                .anyMatch(other -> other.id() != field.id() && other.name().equals(field.name())));
    if (waiting.isEmpty() || random.nextInt(4) == 0) {
      simulation.ask(Kind.APPROVE, check.name);
      check.approveAll();
      return;
    }
    Field field = any(waiting);
    if (!check.approved.containsKey(field.id())
        && random.nextBoolean()
        && check.rejected.add(field.id())) {
      simulation.ask(Kind.REJECT, check.name, field.name());
    } else {
      simulation.ask(Kind.APPROVE, check.name, field.name());
      check.approve(field.id());
    }
  }

  private void verifyUnderWrites() {
    simulation.drainAndCheck();
    database.write(Weather.CALM, random.nextInt(5), 30);
    Answer.OfTable answer = simulation.ask(Kind.VERIFY, any(simulation.checks).name);
    if (answer.verification() == null) {
      assertThat(answer.problem()).contains("Its key has changed");
    } else {
      assertThat(answer.verification().examples()).as("false alarms").isEmpty();
      assertThat(answer.verification().differingRows()).isZero();
    }
  }

  private void writeSilentlyAndVerify() {
    simulation.drainAndCheck();
    TableCheck check = simulation.checks.get(0);
    List<Map<String, Object>> before = check.table.rows().stream().map(check::shown).toList();
    database.writeSilently(check.table);
    List<Map<String, Object>> after = check.table.rows().stream().map(check::shown).toList();
    List<String> key =
        check.table.keyIn(check.table.shape()).stream().map(check.approved::get).toList();

    Verification found = simulation.ask(Kind.VERIFY, check.name).verification();

    List<Difference> expected = differences(key, before, after);
    assertThat(found.differingRows()).isEqualTo(expected.size());
    assertThat(List.of(found.silverRows(), found.sourceRows()))
        .containsExactly((long) before.size(), (long) after.size());
    LakeRows.assertSame(
        "differences",
        found.examples().stream()
            .map(
                each ->
                    new Difference(
                        each.kind(),
                        key.isEmpty() ? Map.of() : each.key(),
                        each.columns().stream().sorted().toList()))
            .toList(),
        expected);
    // A declared key that comes twice stops the table, and only a resync sets it going.
    boolean verifies = check.table.settings.key().isEmpty() && random.nextBoolean();
    database.write(Weather.STILL, random.nextInt(5), random.nextInt(15));
    simulation.ask(verifies ? Kind.VERIFY_AND_REPAIR : Kind.RESYNC, check.name);
    simulation.drainAndCheck();
  }

  private static List<Difference> differences(
      List<String> key, List<Map<String, Object>> silver, List<Map<String, Object>> source) {
    List<Difference> found = new ArrayList<>();
    List<Map<String, Object>> unmatched = new ArrayList<>(silver);
    for (Map<String, Object> row : source) {
      Map<String, Object> old =
          unmatched.stream()
              .filter(
                  each ->
                      key.isEmpty() ? each.equals(row) : keyOf(each, key).equals(keyOf(row, key)))
              .findAny()
              .orElse(null);
      if (!unmatched.remove(old)) {
        found.add(new Difference(Verification.Kind.MISSING_IN_SILVER, keyOf(row, key), List.of()));
      } else if (!old.equals(row)) {
        List<String> columns = new ArrayList<>(row.keySet());
        columns.removeIf(column -> Objects.equals(row.get(column), old.get(column)));
        found.add(new Difference(Verification.Kind.DIFFERS, keyOf(row, key), columns));
      }
    }
    unmatched.forEach(
        row ->
            found.add(
                new Difference(Verification.Kind.ONLY_IN_SILVER, keyOf(row, key), List.of())));
    return found;
  }

  private static Map<String, String> keyOf(Map<String, Object> row, List<String> key) {
    Map<String, String> cells = new HashMap<>();
    key.forEach(column -> cells.put(column, String.valueOf(row.get(column))));
    return cells;
  }

  /** Columns are matched by name, so none is renamed until the lake has met the new table. */
  private void replaceTable() {
    simulation.drainAndCheck();
    ChangingTable table = any(database.tables());
    if (random.nextBoolean()) {
      List<Object> kept = simulation.derived();
      database.alter(table, Alteration::dropTable);
      simulation.run(NEVER, 0);
      assertThat(simulation.status(table.name.name()).phase()).isEqualTo(TableStatus.Phase.DROPPED);
      LakeRows.assertSame("a dropped table", simulation.derived(), kept);
    }
    database.alter(table, Alteration::replaceTable);
    database.write(Weather.STILL, random.nextInt(8), random.nextInt(15));
    simulation.run(random.nextInt(50), 1);
    simulation.drainAndCheck();
  }

  private void moveToAnotherDatabase() {
    simulation.drainAndCheck();
    List<Object> kept = simulation.derived();
    database.becomeAnother();
    database.write(Weather.STILL, random.nextInt(8), random.nextInt(15));
    simulation.run(random.nextInt(20), 0);
    simulation.run(NEVER, 0);
    assertThat(simulation.ask(Kind.RESYNC, "leaf").problem()).contains("--accept");
    LakeRows.assertSame("before anyone accepts", simulation.derived(), kept);
    simulation.checks.forEach(check -> simulation.ask(Kind.RESYNC_AND_ACCEPT, check.name));
    simulation.drainAndCheck();
  }

  private <T> T any(List<T> items) {
    return items.get(random.nextInt(items.size()));
  }
}
