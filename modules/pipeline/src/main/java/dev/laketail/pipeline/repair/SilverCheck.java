package dev.laketail.pipeline.repair;

import dev.laketail.pipeline.derive.Derived;
import dev.laketail.pipeline.derive.Deriver;
import dev.laketail.pipeline.derive.RowSet;
import dev.laketail.pipeline.derive.SilverRows;
import dev.laketail.pipeline.derive.Workshop;
import dev.laketail.pipeline.schema.Registry;
import dev.laketail.pipeline.support.Tasks;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.iceberg.exceptions.NotFoundException;
import org.slf4j.LoggerFactory;

/** Compares the files of silver with what they should hold. */
record SilverCheck(LiveTable table, Reread reread, Workshop workshop, long startedMicros) {

  /** With {@code gently}, it uses one thread. */
  Verification againstSource(SilverRows silver, boolean gently) {
    reread.follow(silver.progress().batch());
    Verification found =
        comparison(silver, gently)
            .run(startedMicros, reread.shadow().asShownBy(silver), silver.rows());
    SilverRows tampered = table.withDeriver(Deriver::takeTampered);
    return found.differingRows() > 0 || tampered == null ? found : withTampering(found, tampered);
  }

  /** Whether they differ from what derive believes it has written. */
  boolean findsFilesWrong() {
    return againstCache(reread.withLake(Derived::silver)).differingRows() > 0;
  }

  /** Derive replaces a silver that another program has changed, but people should hear of that. */
  private Verification withTampering(Verification clean, SilverRows tampered) {
    Verification found = clean;
    try {
      found = againstCache(tampered);
    } catch (NotFoundException | UncheckedIOException e) {
      LoggerFactory.getLogger(SilverCheck.class).debug("Its files have been removed since", e);
    }
    return new Verification(
        startedMicros,
        found.finishedMicros(),
        clean.sourceRows(),
        clean.silverRows() + found.silverRows() - found.sourceRows(),
        found.differingRows(),
        found.atLeast(),
        found.examples(),
        "Another program had changed silver. It has been derived again from bronze, and is right now.");
  }

  private Verification againstCache(SilverRows silver) {
    return reread.withLake(
        lake -> {
          List<RowSet> sides = lake.unchangedSince(silver);
          return comparison(silver, true).run(startedMicros, sides.get(0), sides.get(1));
        });
  }

  private Comparison comparison(SilverRows silver, boolean gently) {
    List<Integer> slots = silver.columns().stream().map(Registry.Shown::slot).toList();
    return new Comparison(
        silver.columns().stream().map(Registry.Shown::column).toList(),
        silver.rules().keying().key().stream().map(slots::indexOf).toList(),
        silver.progress().rows(),
        workshop.budget(),
        gently ? Tasks.ALONE : workshop.helpers());
  }
}
