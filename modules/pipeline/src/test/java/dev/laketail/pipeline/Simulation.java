package dev.laketail.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laketail.core.source.Source;
import dev.laketail.lake.Lake;
import dev.laketail.pipeline.SimulatedSource.Commit;
import dev.laketail.pipeline.SimulatedTable.Event;
import dev.laketail.pipeline.SimulatedTable.Kind;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.derive.DeriveProgress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.data.Record;

/** The real pipeline and a real lake behind a simulated source, and the checks on them. */
final class Simulation extends Rig {
  final SimulatedSource source;

  Simulation(Path folder, long seed) {
    super(folder, seed);
    source = new SimulatedSource(new Random(~seed), faults);
  }

  @Override
  Source source() {
    return source;
  }

  void addTable(String name, Kind kind) {
    source.create(name, kind);
    pickSettings(name, kind);
  }

  void pickSettings(String name, Kind kind) {
    boolean keyed = kind != Kind.KEYLESS;
    List<List<String>> partitions =
        List.of(List.of(), List.of(), List.of("zone"), List.of("bucket(2, id)"));
    settings.put(
        name,
        new TableSettings(
            null,
            List.of(),
            keyed && random.nextBoolean(),
            List.of(),
            List.of(),
            List.of(),
            partitions.get(random.nextInt(partitions.size())),
            true,
            List.of(),
            keyed && random.nextBoolean() ? List.of("seen") : List.of()));
  }

  void drainAndCheck() {
    source.keepWriting(0);
    assertThat(run(Long.MAX_VALUE, 0)).isTrue();
    try (Lake lake = openLake()) {
      List<BronzeTable> tables = BronzeTable.openAll(lake, "bronze");
      assertThat(tables).hasSameSizeAs(source.tables.values());
      for (BronzeTable table : tables) {
        assertThat(table.state().pause()).isNull();
        checkBronze(lake, table.state());
        checkDerived(lake, table.state(), source.headOrder());
      }
    }
  }

  /** Wherever a run has died, silver shows the table as it was after some transaction. */
  void checkWholeTransactions() {
    try (Lake lake = openLake()) {
      for (BronzeTable table : BronzeTable.openAll(lake, "bronze")) {
        String name = table.definition().name();
        DeriveProgress progress = DeriveProgress.of(lake.table("silver", name));
        if (progress != null) {
          long order = Math.max(progress.order(), table.state().copy().begin());
          List<Item> rows =
              source.log.get((int) (order / 10) - 1).rows().get(table.definition().source().name());
          assertThat(silver(lake, name).stream().filter(row -> !row.deleted()))
              .map(Model.Current::row)
              .containsExactlyInAnyOrderElementsOf(rows.stream().map(Item::inLake).toList());
        }
      }
    }
  }

  private void checkBronze(Lake lake, BronzeState state) {
    List<List<Object>> stored = new ArrayList<>();
    List<Record> rows = LakeRows.of(lake, "bronze", state.definition().name());
    rows.sort(
        Comparator.<Record, Long>comparing(row -> (Long) row.getField("_commit_order"))
            .thenComparing(row -> (Long) row.getField("_row_order")));
    assertThat(rows)
        .map(row -> List.of(row.getField("_commit_order"), row.getField("_row_order")))
        .doesNotHaveDuplicates();
    for (Record row : rows) {
      if (row.getField("_origin").equals("log")) {
        boolean hasRow = List.of("c", "u").contains((String) row.getField("_op"));
        stored.add(
            Arrays.asList(
                row.getField("_commit_order"),
                row.getField("_op"),
                LakeRows.micros(row, "_committed_at"),
                hasRow ? row.getField("id") : null,
                hasRow ? row.getField("seen") : null));
      }
    }
    long firstRead = source.firstRead.get(state.definition().source().name());
    long first = stored.isEmpty() ? Long.MAX_VALUE : (Long) stored.get(0).get(0);
    List<List<Object>> logged = new ArrayList<>();
    for (Commit commit : source.log) {
      long order = commit.stamp().order();
      for (Event event : commit.events()) {
        if (event.table().equals(state.definition().source().name())
            && (order >= first || order > firstRead)) {
          Item row = event.row();
          logged.add(
              Arrays.asList(
                  order,
                  event.op().code(),
                  commit.stamp().micros(),
                  row == null ? null : row.id(),
                  row == null ? null : row.seen()));
        }
      }
    }
    assertThat(stored).isEqualTo(logged);
    assertThat(state.log().changes()).isEqualTo(logged.size());
  }

  private void checkDerived(Lake lake, BronzeState state, long endOrder) {
    String name = state.definition().name();
    SimulatedTable table = source.tables.get(state.definition().source().name());
    long begin = state.copy().begin();
    Map<Object, Long> firstTimes = new HashMap<>();
    List<Model.Version> history = new ArrayList<>();
    for (Record row : LakeRows.of(lake, "gold", name + "_history")) {
      long order = (Long) row.getField("_commit_order");
      long from = LakeRows.micros(row, "_valid_from");
      Long to = LakeRows.micros(row, "_valid_to");
      assertThat(row.getField("_is_current")).isEqualTo(to == null);
      if (order <= begin) {
        firstTimes.put(table.kind == Kind.KEYLESS ? "" : row.getField("id"), from);
      } else {
        assertThat(row.getField("_origin")).isEqualTo("log");
      }
      history.add(new Model.Version(Item.of(row), order <= begin ? 0 : order, from, to));
    }
    TableSettings own = settings.get(name);
    Model model = new Model(source.log, table, own, begin, endOrder, firstTimes);
    assertThat(silver(lake, name))
        .as("silver of %s", table.kind)
        .containsExactlyInAnyOrderElementsOf(model.silver(own.softDeletes()));
    assertThat(history)
        .as("history of %s", table.kind)
        .containsExactlyInAnyOrderElementsOf(model.history());
    assertThat(DeriveProgress.of(lake.table("silver", name)).rows()).isEqualTo(model.open.size());
  }

  private static List<Model.Current> silver(Lake lake, String name) {
    return LakeRows.of(lake, "silver", name).stream()
        .map(row -> new Model.Current(Item.of(row), Boolean.TRUE.equals(row.getField("_deleted"))))
        .toList();
  }
}
