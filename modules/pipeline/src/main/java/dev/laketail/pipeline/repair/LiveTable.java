package dev.laketail.pipeline.repair;

import dev.laketail.core.source.Position;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.capture.Cascaded;
import dev.laketail.pipeline.capture.OpenRound;
import dev.laketail.pipeline.derive.DeriveRules;
import dev.laketail.pipeline.derive.Deriver;
import java.util.function.Function;
import java.util.function.Predicate;

/** A table of a running pipeline, as a re-read meets it. Every call gives up when the run stops. */
public interface LiveTable {
  BronzeTable bronze();

  Cascaded cascaded();

  DeriveRules rulesOf(BronzeState state);

  /** Counts the times that the log has gone on from another server, or after a loss. */
  long serverChanges();

  /** Returns when bronze has the log up to an order, and derive has made a pass since. */
  void awaitDerived(long order);

  /** Does work while derive stands still. */
  <T> T withDeriver(Function<Deriver, T> work);

  /**
   * Does work between two transactions, while the log stands still and derive has applied all of
   * it. Returns when what it added is committed, or false if derive was too far behind.
   */
  boolean atHead(Predicate<Head> work);

  /** Where the log stands. */
  interface Head {
    OpenRound round();

    Position position();

    /** Commits what the round has so far. */
    void commit();
  }
}
