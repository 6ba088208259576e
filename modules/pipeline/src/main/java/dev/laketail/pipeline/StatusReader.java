package dev.laketail.pipeline;

import dev.laketail.core.TableName;
import dev.laketail.core.Values;
import dev.laketail.lake.Lake;
import dev.laketail.lake.LakeSettings;
import dev.laketail.lake.RunLock;
import dev.laketail.pipeline.TableStatus.Phase;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.bronze.Gaps;
import dev.laketail.pipeline.derive.DeriveProgress;
import dev.laketail.pipeline.schema.Edit;
import dev.laketail.pipeline.schema.Pause;
import dev.laketail.pipeline.schema.TableDefinition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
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
      // A copy may fail before the log tells why, which is the better message.
      if (tables.stream()
          .anyMatch(other -> other.table().equals(each.table()) && other.problem() != null)) {
        continue;
      }
      tables.removeIf(
          other -> other.table().equals(each.table()) && other.phase() != Phase.LEFT_OUT);
      tables.add(
          new TableStatus(
              each.table(),
              null,
              Phase.BLOCKED,
              0,
              0,
              0,
              0,
              0,
              null,
              null,
              each.problem(),
              null,
              List.of(),
              null));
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
    return status(state, silver, copiedRows, phaseOf(state, silver != null), problemOf(state));
  }

  static TableStatus leftOut(BronzeState state) {
    return status(state, null, state.copy().rows(), Phase.LEFT_OUT, null);
  }

  /** Says what keeps a table from being right until a person acts, and the remedy. */
  static @Nullable String problemOf(BronzeState state) {
    TableName table = state.table();
    String name = state.definition().name();
    Gaps gaps = state.gaps();
    Pause pause = state.pause();
    if (gaps.objection() != null) {
      return "%s waits for its repair. %s %s To go ahead, run `laketail resync %s --accept`."
          .formatted(table, gaps.reason(), gaps.objection(), name);
    }
    if (state.shape().link() == BronzeState.Link.GONE) {
      return table
          + " was dropped or renamed at the source, and the lake keeps its data. If it is not coming back, name it in source.exclude.";
    }
    if (pause == null) {
      return state.shape().obstacle();
    }
    String remedy =
        pause.equals(state.damage())
            ? "To copy it afresh, give it a new name with `as` in the settings."
            : pause.rules() == null
                ? "To rewrite silver and history, run `laketail schema approve %s`.".formatted(name)
                : "Correct the table's settings, or copy it afresh under a new name with `as`.";
    return "%s is paused. %s %s".formatted(table, pause.reason(), remedy);
  }

  /** What a run says of a table, once for as long as it holds. */
  static List<String> noticesOf(BronzeState state) {
    List<String> notices = new ArrayList<>();
    Stream.ofNullable(problemOf(state)).forEach(notices::add);
    for (SchemaChange change : Reviews.waiting(state)) {
      if (change.kind() != Edit.Kind.KEY && change.kind() != Edit.Kind.RETYPE) {
        notices.add(
            "The column %s of %s was %s. Silver and history show that after `laketail schema approve %s`."
                .formatted(
                    change.column(), change.table(), change.description(), change.lakeName()));
      }
    }
    return notices;
  }

  private static Phase phaseOf(BronzeState state, boolean hasSilver) {
    BronzeState.Shape shape = state.shape();
    if (shape.link() == BronzeState.Link.GONE) {
      return Phase.DROPPED;
    }
    if (state.pause() != null
        || (shape.link() == BronzeState.Link.DETACHED && problemOf(state) != null)) {
      return Phase.PAUSED;
    }
    return !hasSilver ? Phase.COPYING : state.gaps().isOpen() ? Phase.REPAIRING : Phase.STREAMING;
  }

  private static TableStatus status(
      BronzeState state,
      @Nullable DeriveProgress silver,
      long copiedRows,
      Phase phase,
      @Nullable String problem) {
    TableDefinition definition = state.definition();
    BronzeState.Verified verified = state.verified();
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
        problem,
        gapOf(state.gaps()),
        Reviews.waiting(state),
        verified == null
            ? null
            : new TableStatus.Verified(
                Values.instant(verified.micros()), verified.differingRows(), verified.repaired()));
  }

  private static TableStatus.@Nullable GapStatus gapOf(Gaps gaps) {
    return gaps.count() == 0
        ? null
        : new TableStatus.GapStatus(
            gaps.reason(),
            Values.instant(gaps.foundMicros()),
            gaps.isOpen() ? null : time(gaps.repairMicros()),
            gaps.isOpen() ? 0 : gaps.repairedRows());
  }

  /** An exact snapshot covers changes that bronze has and derive never applies. */
  private static long derivedMicros(BronzeState state, DeriveProgress silver, Phase phase) {
    boolean level = phase != Phase.PAUSED && silver.batch() >= state.log().batch();
    return level ? state.log().micros() : silver.micros();
  }

  private static @Nullable Instant time(long micros) {
    return micros == 0 ? null : Values.instant(micros);
  }
}
