package dev.laketail.pipeline;

import dev.laketail.core.source.Source;
import dev.laketail.lake.Lake;
import dev.laketail.lake.LakeSettings;
import dev.laketail.pipeline.support.Budget;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** The real pipeline and a real lake, in a process that dies when it is told to. */
abstract class Rig {
  static final String HASH_KEY = "the key of the simulation";

  final Random random;
  final Faults faults;
  final Path lakePath;
  final Path state;
  final Map<String, TableSettings> settings = new HashMap<>();
  Budget budget;
  Duration commitInterval = Duration.ofHours(1);
  boolean appliesSchemaChanges;

  Rig(Path folder, long seed) {
    random = new Random(seed);
    faults = new Faults(seed);
    lakePath = folder.resolve("lake");
    state = folder.resolve("state");
    FaultyCatalog.FAULTS.put(folder.toString(), faults);
    pickBudget();
  }

  abstract Source source();

  /** Small enough that rounds, row groups and spills end in the middle of everything. */
  final void pickBudget() {
    budget =
        new Budget(
            1 + random.nextInt(3),
            500 << random.nextInt(10),
            2000 << random.nextInt(6),
            random.nextInt(8) == 0 ? 300 : 1 << 20,
            0);
  }

  PipelineSettings pipelineSettings() {
    Map<String, String> catalog =
        Map.of("catalog-impl", FaultyCatalog.class.getName(), "faults", "" + lakePath.getParent());
    return new PipelineSettings(
        List.of(),
        List.of(),
        2,
        0,
        new LakeSettings(lakePath, catalog, "bronze", "silver", "gold"),
        state,
        commitInterval,
        HASH_KEY,
        settings,
        appliesSchemaChanges,
        VerifySchedule.DAILY);
  }

  /** Returns false if the run crashed. */
  boolean run(long crashAtStep, int mishaps) {
    return survives(
        crashAtStep,
        mishaps,
        () -> {
          try (Pipeline pipeline = Pipeline.open(pipelineSettings(), source(), budget)) {
            pipeline.run(true);
          }
        });
  }

  boolean survives(long crashAtStep, int mishaps, Runnable process) {
    faults.restart(crashAtStep, mishaps);
    try {
      process.run();
      return true;
    } catch (Faults.Crash | RuntimeException failure) {
      if (!faults.hasCrashed()) {
        throw failure;
      }
      return false;
    }
  }

  Lake openLake() {
    return Lake.open(LakeSettings.at(lakePath));
  }
}
