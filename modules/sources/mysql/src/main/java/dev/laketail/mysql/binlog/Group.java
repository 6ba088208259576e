package dev.laketail.mysql.binlog;

import dev.laketail.core.TableName;
import dev.laketail.core.source.Gap;
import dev.laketail.mysql.statement.Effect;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The events that the server logs together: a transaction, a statement, or one half of an XA
 * transaction. Only its end shows which of its rows count, so nothing is handed on before that.
 */
public final class Group {
  /** The rows of a larger group are read a second time. On disk, excluded columns would leak. */
  static final int MAX_HELD_BYTES = 16 << 20;

  private static final int EVENT_OVERHEAD_BYTES = 200;

  /** How a group ends. */
  public enum Outcome {
    COMMITTED,
    PREPARED,
    COMMITS_PREPARED,
    ROLLS_BACK_PREPARED
  }

  private final Place start;
  private final @Nullable Gtid gtid;
  private final long micros;
  private final Set<TableName> tables = new HashSet<>();
  private final List<Effect> effects = new ArrayList<>();
  private final Map<String, Integer> savepoints = new HashMap<>();
  private final BitSet undone = new BitSet(0);
  private @Nullable List<Rows> held = new ArrayList<>();
  private int rowEvents;
  private long bytes;
  private Outcome outcome = Outcome.COMMITTED;
  private String xid = "";
  private @Nullable Gap loss;

  Group(Place start, @Nullable Gtid gtid, long micros) {
    this.start = start;
    this.gtid = gtid;
    this.micros = micros;
  }

  public Place start() {
    return start;
  }

  public @Nullable Gtid gtid() {
    return gtid;
  }

  public long micros() {
    return micros;
  }

  public Outcome outcome() {
    return outcome;
  }

  /** The XA transaction that it prepares or ends. */
  public String xid() {
    return xid;
  }

  /** The tables that it has rows of. */
  public Set<TableName> tables() {
    return tables;
  }

  /** What its statements did, in their order. */
  public List<Effect> effects() {
    return effects;
  }

  /** Says why changes of any table may be missing from it, if they may. */
  public @Nullable Gap loss() {
    return loss;
  }

  public long heldBytes() {
    return held == null ? 0 : bytes;
  }

  public void releaseRows() {
    held = null;
  }

  @Nullable List<Rows> held() {
    return held;
  }

  int rowEvents() {
    return rowEvents;
  }

  boolean isUndone(int rowEvent) {
    return undone.get(rowEvent);
  }

  void add(Rows rows) {
    tables.add(rows.map().table());
    rowEvents++;
    bytes += rows.length() + EVENT_OVERHEAD_BYTES;
    if (bytes > MAX_HELD_BYTES) {
      held = null;
    } else if (held != null) {
      held.add(rows.copy());
    }
  }

  /** A transaction may have any number of writes, and one note of each table will do. */
  void add(Effect effect) {
    if (effect.kind().changesDefinition() || !effects.contains(effect)) {
      effects.add(effect);
    }
  }

  void savepoint(String name) {
    savepoints.put(name.toLowerCase(Locale.ROOT), rowEvents);
  }

  /** A savepoint that was set before the first write is not logged. */
  void rollBackTo(String name) {
    undone.set(savepoints.getOrDefault(name.toLowerCase(Locale.ROOT), 0), rowEvents);
  }

  void rollBack() {
    undone.set(0, rowEvents);
  }

  void nameXid(String name) {
    xid = name;
  }

  void endAs(Outcome end) {
    outcome = end;
  }

  void lose(Gap.Kind kind, String reason) {
    loss = new Gap(kind, reason);
  }
}
