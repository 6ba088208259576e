package dev.laketail.pipeline;

import dev.laketail.core.Values;
import dev.laketail.lake.Lake;
import dev.laketail.lake.LakeSettings;
import dev.laketail.lake.RunLock;
import dev.laketail.pipeline.TableStatus.Phase;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.bronze.Pause;
import dev.laketail.pipeline.bronze.TableDefinition;
import dev.laketail.pipeline.derive.DeriveProgress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells where a lake stands from what it has stored, whether or not a run is active. */
public final class StatusReader {
  private StatusReader() {}

  public static LakeStatus read(LakeSettings settings) {
    try (Lake lake = Lake.open(settings)) {
      Checkpoint checkpoint = new CheckpointTable(lake).current();
      List<BronzeTable> bronze = BronzeTable.openAll(lake, checkpoint.namespaces().get(0));
      return statusOf(
          checkpoint, RunLock.isHeld(settings.path()), stored(lake, checkpoint, bronze));
    }
  }

  static List<TableStatus> stored(Lake lake, Checkpoint checkpoint, List<BronzeTable> bronze) {
    List<TableStatus> tables = new ArrayList<>();
    for (BronzeTable table : bronze) {
      BronzeState state = table.state();
      String name = state.definition().name();
      DeriveProgress silver = DeriveProgress.of(lake.table(checkpoint.namespaces().get(1), name));
      tables.add(
          checkpoint.notes().leftOut().contains(name)
              ? leftOut(state)
              : statusOf(state, silver, state.copy().rows()));
    }
    return tables;
  }

  static LakeStatus statusOf(Checkpoint checkpoint, boolean running, List<TableStatus> followed) {
    List<TableStatus> tables = new ArrayList<>(followed);
    for (Checkpoint.Blocked each : checkpoint.notes().blocked()) {
      // A copy fails on a changed column before the audit pauses its table, and names the remedy.
      if (tables.stream()
          .anyMatch(other -> other.table().equals(each.table()) && other.phase() == Phase.PAUSED)) {
        continue;
      }
      tables.removeIf(
          other -> other.table().equals(each.table()) && other.phase() != Phase.LEFT_OUT);
      tables.add(
          new TableStatus(
              each.table(), null, Phase.BLOCKED, 0, 0, 0, 0, 0, null, null, each.problem()));
    }
    tables.sort(Comparator.comparing(table -> table.table().toString()));
    return new LakeStatus(
        checkpoint.lakeId(),
        checkpoint.source(),
        checkpoint.position(),
        running,
        time(checkpoint.caughtUpMicros()),
        checkpoint.notes().lastError(),
        tables);
  }

  static TableStatus statusOf(BronzeState state, @Nullable DeriveProgress silver, long copiedRows) {
    Pause pause = state.pause();
    if (pause != null) {
      return status(state, silver, copiedRows, Phase.PAUSED, describe(state, pause));
    }
    return status(
        state, silver, copiedRows, silver == null ? Phase.COPYING : Phase.STREAMING, null);
  }

  static TableStatus leftOut(BronzeState state) {
    return status(state, null, state.copy().rows(), Phase.LEFT_OUT, null);
  }

  static String describe(BronzeState state, Pause pause) {
    String remedy =
        pause.rules() == null
            ? "To copy it afresh, give it a new name with `as` in the settings."
            : "Correct the table's settings, or copy it afresh under a new name with `as`.";
    return "%s is paused. %s %s"
        .formatted(state.definition().source().name(), pause.reason(), remedy);
  }

  private static TableStatus status(
      BronzeState state,
      @Nullable DeriveProgress silver,
      long copiedRows,
      Phase phase,
      @Nullable String problem) {
    TableDefinition definition = state.definition();
    return new TableStatus(
        definition.source().name(),
        definition.name(),
        phase,
        copiedRows,
        definition.source().estimatedRows(),
        state.log().changes(),
        silver == null ? 0 : silver.rows(),
        state.totals().rawValues(),
        time(state.log().micros()),
        silver == null ? null : time(derivedMicros(state, silver, phase)),
        problem);
  }

  /** An exact snapshot covers changes that bronze has and derive never applies. */
  private static long derivedMicros(BronzeState state, DeriveProgress silver, Phase phase) {
    boolean level = phase == Phase.STREAMING && silver.batch() >= state.log().batch();
    return level ? state.log().micros() : silver.micros();
  }

  private static @Nullable Instant time(long micros) {
    return micros == 0 ? null : Values.instant(micros);
  }
}
