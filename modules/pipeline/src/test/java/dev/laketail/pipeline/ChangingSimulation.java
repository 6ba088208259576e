package dev.laketail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.lake.Lake;
import dev.laketail.lake.LakeSettings;
import dev.laketail.pipeline.ChangingDatabase.Weather;
import dev.laketail.pipeline.SimulatedTable.Kind;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.derive.Deriver;
import dev.laketail.pipeline.derive.Workshop;
import dev.laketail.pipeline.schema.Edit;
import dev.laketail.pipeline.schema.Verdict;
import dev.laketail.pipeline.support.Budget;
import dev.laketail.pipeline.support.LocalFile;
import dev.laketail.pipeline.support.RunControl;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;

/** A lake behind a {@link ChangingDatabase}, the commands that people give, and the checks. */
final class ChangingSimulation extends Rig {
  static final long NEVER = Long.MAX_VALUE;

  final ChangingDatabase database;
  final List<TableCheck> checks;

  /** Whether the log has told everything, so that history must be exactly the model's. */
  boolean exact = true;

  /** Whether a verdict was given while the lake may not have known of all changes. */
  boolean verdictsUnknown;

  private final ChangingSource source;

  /** With {@code declared}, the settings name the key of the table that is of this kind. */
  ChangingSimulation(Path folder, long seed, Kind kind, boolean declared) {
    this(
        folder,
        seed,
        kind,
        random -> pickSettings(random, kind != Kind.KEYLESS || declared, declared),
        random -> pickSettings(random, true, false));
  }

  /** Two tables with keys and the same settings. */
  ChangingSimulation(Path folder, TableSettings both) {
    this(folder, 0, Kind.KEYED, any -> both, any -> both);
    budget = new Budget(1, 1 << 20, 1 << 20, 1 << 20, 0);
  }

  private ChangingSimulation(
      Path folder,
      long seed,
      Kind kind,
      Function<Random, TableSettings> ofLeaf,
      Function<Random, TableSettings> ofMiddle) {
    super(folder, seed);
    Random own = new Random(~seed);
    settings.put("leaf", ofLeaf.apply(random));
    settings.put("middle", ofMiddle.apply(random));
    database =
        new ChangingDatabase(
            new ChangingTable("leaf", kind, settings.get("leaf"), own),
            new ChangingTable("middle", Kind.KEYED, settings.get("middle"), own),
            own);
    source = new ChangingSource(database, faults);
    checks = database.tables().stream().map(table -> new TableCheck(table, database.log)).toList();
  }

  @Override
  ChangingSource source() {
    return source;
  }

  /** Gives a command, which a live run serves if there is one. */
  Answer.OfTable ask(Request.Kind kind, String table, String... columns) {
    Request request = new Request(kind, List.of(table), List.of(columns), settings);
    return new Requests(pipelineSettings()).execute(request, () -> source).tables().get(0);
  }

  void whileRunning(Runnable commands) {
    Pipeline pipeline = Pipeline.open(pipelineSettings(), source, budget);
    CompletableFuture<Void> run =
        CompletableFuture.runAsync(
            () -> {
              try (pipeline) {
                pipeline.run(false);
              }
            },
            work -> new Thread(work).start());
    try {
      commands.run();
    } finally {
      pipeline.stop();
      run.join();
    }
  }

  List<SchemaChange> changes(String table, Verdict verdict) {
    return Reviews.list(LakeSettings.at(lakePath), List.of(table)).stream()
        .filter(change -> change.verdict() == verdict)
        .toList();
  }

  /** Stops the writes and runs to the end, with the approvals that silver cannot go on without. */
  void drainAndCheck() {
    database.write(Weather.STILL, 0, 0);
    assertThat(run(NEVER, 0)).isTrue();
    boolean approved = false;
    for (TableCheck check : checks) {
      boolean held = status(check.name).phase() == TableStatus.Phase.PAUSED;
      if (held) {
        assertThat(changes(check.name, Verdict.WAITING))
            .as(status(check.name).problem())
            .anyMatch(each -> each.kind() == Edit.Kind.KEY || each.kind() == Edit.Kind.RETYPE);
      }
      if (appliesSchemaChanges) {
        check.approveAll();
      } else if (held || verdictsUnknown) {
        approveEverything(check);
        approved = true;
      }
    }
    verdictsUnknown = false;
    if (approved && status("leaf").phase() == TableStatus.Phase.REPAIRING) {
      run(NEVER, 0); // A command repairs the table that it names, and not its children.
    }
    check();
  }

  void approveEverything(TableCheck check) {
    ask(Request.Kind.APPROVE, check.name);
    List<SchemaChange> rejected = changes(check.name, Verdict.REJECTED);
    if (!rejected.isEmpty()) {
      String[] columns = rejected.stream().map(SchemaChange::column).toArray(String[]::new);
      ask(Request.Kind.APPROVE, check.name, columns);
    }
    check.rejected.clear();
    check.approveAll();
  }

  void check() {
    try (Lake lake = openLake()) {
      for (TableCheck check : checks) {
        TableStatus status = status(check.name);
        assertThat(status.phase()).as("%s", status).isEqualTo(TableStatus.Phase.STREAMING);
        check.check(lake, exact);
        assertThat(status.rows()).isEqualTo(check.table.rows().size());
      }
    }
  }

  /** Holds whenever a run has ended by itself, whatever waits for a verdict or a repair. */
  void checkRebuild() {
    List<Object> live = derived();
    if (random.nextBoolean()) {
      checks.forEach(check -> ask(Request.Kind.REBUILD, check.name));
      LakeRows.assertSame("a rebuild", derived(), live);
    } else {
      rebuildFromBronzeAlone();
      LakeRows.assertSame("a rebuild from bronze alone", derived(), live);
    }
  }

  void checkBronzeAndSecrets() {
    try (Lake lake = openLake();
        Stream<Path> files = Files.walk(lakePath.getParent())) {
      for (String namespace : List.of("bronze", "silver", "gold", "laketail")) {
        for (String table : lake.tableNames(namespace)) {
          List<Record> rows = LakeRows.of(lake, namespace, table);
          assertThat(rows).noneMatch(row -> row.toString().contains(Field.SECRET));
          checks.stream()
              .filter(check -> namespace.equals("bronze") && check.name.equals(table))
              .forEach(check -> check.checkRepairs(rows, exact));
        }
      }
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String bytes = Files.readString(file, StandardCharsets.ISO_8859_1);
        assertThat(bytes.contains(Field.SECRET)).as("a secret in %s", file).isFalse();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  TableStatus status(String table) {
    return StatusReader.read(LakeSettings.at(lakePath)).tables().stream()
        .filter(status -> status.table().name().equals(table))
        .findAny()
        .orElseThrow();
  }

  /** Returns the schemas and rows of silver and history, with all of laketail's own columns. */
  List<Object> derived() {
    List<Object> all = new ArrayList<>();
    try (Lake lake = openLake()) {
      for (String namespace : List.of("silver", "gold")) {
        for (String name : lake.tableNames(namespace)) {
          Table table = lake.catalog().loadTable(TableIdentifier.of(namespace, name));
          table
              .schema()
              .columns()
              .forEach(each -> all.add(List.of(name, each.fieldId(), each.name(), each.type())));
          for (Record row : LakeRows.of(lake, namespace, name)) {
            all.add(
                name
                    + " "
                    + table.schema().columns().stream()
                        .map(column -> row.getField(column.name()))
                        .toList());
          }
        }
      }
    }
    return all;
  }

  /** With no cache, no tables to go by, no source and another budget. */
  private void rebuildFromBronzeAlone() {
    LocalFile.deleteTree(state);
    pickBudget();
    try (Lake lake = openLake()) {
      long captured = new CheckpointTable(lake).current().position().order();
      Workshop workshop = new Workshop(lake, state, budget, Runnable::run, new RunControl());
      for (BronzeTable bronze : BronzeTable.openAll(lake, "bronze")) {
        String name = bronze.definition().name();
        lake.catalog().dropTable(TableIdentifier.of("silver", name), false);
        lake.catalog().dropTable(TableIdentifier.of("gold", name + "_history"), false);
        TablePlan plan = TablePlan.ofStored(bronze.state(), settings.get(name));
        Deriver deriver = new Deriver(bronze, plan::rules, workshop);
        deriver.advance(captured, List.of());
        deriver.close(false);
      }
    }
  }

  private static TableSettings pickSettings(Random random, boolean keyed, boolean declared) {
    List<List<String>> partitions =
        List.of(List.of(), List.of(), List.of("zone"), List.of("bucket(2, id)"));
    boolean protects = random.nextInt(4) > 0;
    return new TableSettings(
        null,
        declared ? List.of("id") : List.of(),
        keyed && random.nextInt(3) == 0,
        List.of(),
        protects ? List.of("secret") : List.of(),
        protects ? List.of("email") : List.of(),
        partitions.get(random.nextInt(partitions.size())),
        true,
        List.of(),
        keyed && random.nextInt(3) == 0 ? List.of("seen") : List.of());
  }
}
