package dev.laketail.testkit;

import static java.util.Objects.requireNonNull;

import dev.laketail.core.Cells;
import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.Values;
import dev.laketail.core.source.Definition;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.LogListener;
import dev.laketail.core.source.LogStream;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.RowSink;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.core.source.SourceTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Calls a source as a pipeline does, keeps what it is told as text, and fails when that is out of
 * order.
 */
public final class Follower implements LogListener, AutoCloseable {
  public final String lakeId = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
  public final Source source;
  public final Map<TableName, String> signatures = new HashMap<>();
  public final Map<String, Definition> definitions = new HashMap<>();
  public final List<Stamp> transactions = new ArrayList<>();

  /** The reason for each gap that the stream has reported, by the table's name. */
  public final Map<String, String> loggedGaps = new HashMap<>();

  /** The last that an attach or the stream has reported. */
  public @Nullable Gap gap;

  public @Nullable Position position;
  public @Nullable LogStream stream;

  /** Sees each change before it is kept. */
  public Consumer<String> onChange = change -> {};

  private final Map<TableName, Long> startOrders = new HashMap<>();
  private Map<TableName, Followed> followed = Map.of();
  private final List<String> events = new ArrayList<>();
  private final List<String> sinceLastPosition = new ArrayList<>();
  private @Nullable Stamp transaction;

  public Follower(Source source) {
    this.source = source;
  }

  public Source.Survey survey() {
    return source.survey(lakeId, source::selectsByDefault);
  }

  public SourceTable describe(String name) {
    return survey().tables().stream().filter(t -> t.name().name().equals(name)).findAny().get();
  }

  public Follower start() {
    attach();
    return this;
  }

  /** Attaches at the last position and follows every table; returns the gap, if any. */
  public @Nullable String attach() {
    stop();
    List<TableName> tables = survey().tables().stream().map(SourceTable::name).toList();
    Source.Attachment attachment = source.attach(lakeId, tables, position, Map.of());
    position = attachment.start();
    follow(tables.stream().filter(t -> !signatures.containsKey(t)).toList());
    stream = source.stream(lakeId, attachment.start());
    gap = attachment.gap();
    return gap == null ? null : gap.reason();
  }

  public Map<TableName, Source.Signed> follow(List<TableName> tables) {
    Map<TableName, Source.Signed> found = source.follow(lakeId, tables);
    found.forEach(
        (table, each) -> {
          startOrders.put(table, each.position().order());
          signed(table, each.signature(), null);
        });
    return found;
  }

  /** Has every table take the log anew, as one does after a gap has detached it. */
  public Map<TableName, Source.Rejoined> rejoin() {
    Map<TableName, Source.Rejoined> found = source.rejoin(lakeId, signatures);
    found.forEach(
        (table, each) -> {
          startOrders.put(table, each.position().order());
          signed(table, each.signature(), each.definition());
        });
    return found;
  }

  /** Ends the stream, and forgets what it told after its last position, as a pipeline does. */
  public void stop() {
    if (stream != null) {
      stream.close();
    }
    stream = null;
    transaction = null;
    sinceLastPosition.clear();
  }

  /** Returns the events up to the head of the log that have not been returned before. */
  public List<String> drain() {
    return drainTo(source.headOrder());
  }

  public List<String> drainTo(long order) {
    Instant deadline = Instant.now().plus(Duration.ofMinutes(2));
    while (reachedOrder() < order) {
      if (Instant.now().isAfter(deadline)) {
        throw new AssertionError("The stream stays at " + position);
      }
      requireNonNull(stream).poll(this);
    }
    List<String> drained = List.copyOf(events);
    events.clear();
    return drained;
  }

  /** Returns the drifts that are gaps, and keeps the new signatures. */
  public Map<String, Source.Drift> audit() {
    Map<String, Source.Drift> gaps = new HashMap<>();
    source
        .audit(lakeId, signatures)
        .forEach(
            (table, drift) -> {
              signed(table, drift.signature(), drift.definition());
              if (drift.gap() != null) {
                gaps.put(table.name(), drift);
              }
            });
    return gaps;
  }

  public List<String> copy(String name) {
    SourceTable table = describe(name);
    Rows rows = new Rows(table.columns());
    for (String chunk : source.planCopy(table.name())) {
      source.copyChunk(table.name(), table.columns(), chunk, rows);
    }
    return rows.texts;
  }

  public Rows copyExactly(String name) {
    SourceTable table = describe(name);
    Rows rows = new Rows(table.columns());
    source.copyExactly(table.name(), table.columns(), rows);
    return rows;
  }

  @Override
  public Map<TableName, Followed> followed() {
    return followed;
  }

  @Override
  public void begin(Stamp next) {
    if (next.order() <= (transaction == null ? reachedOrder() : transaction.order())) {
      throw new AssertionError(next + " does not follow " + transaction + " and " + position);
    }
    transaction = next;
    transactions.add(next);
  }

  @Override
  public void change(
      TableName table,
      List<SourceColumn> columns,
      Op op,
      byte @Nullable [] before,
      byte @Nullable [] after) {
    String change =
        op.code()
            + " "
            + table.name()
            + (before == null ? "" : " " + text(columns, before))
            + (after == null ? "" : " " + text(columns, after));
    onChange.accept(change);
    keep(change);
  }

  @Override
  public void gap(TableName table, Gap found) {
    gap = found;
    loggedGaps.put(table.name(), found.reason());
    keep("gap " + found.reason());
  }

  @Override
  public void cascaded(TableName table, List<SourceColumn> columns, byte[] values, String reason) {
    keep("cascaded " + table.name() + " " + text(columns, values));
  }

  @Override
  public void signed(TableName table, String signature, @Nullable Definition definition) {
    if (definition != null) {
      definitions.put(table.name(), definition);
    }
    signatures.put(table, signature);
    Map<TableName, Followed> next = new HashMap<>(followed);
    next.put(table, new Followed(signature, startOrders.getOrDefault(table, 0L), false));
    followed = next;
  }

  @Override
  public void reached(Position next) {
    if (next.order() <= reachedOrder()
        || (transaction != null && next.order() < transaction.order())) {
      throw new AssertionError(next + " is not ahead");
    }
    events.addAll(sinceLastPosition);
    sinceLastPosition.clear();
    transaction = null;
    position = next;
  }

  @Override
  public void close() {
    stop();
    source.close();
  }

  private long reachedOrder() {
    return requireNonNull(position).order();
  }

  private void keep(String event) {
    if (transaction == null) {
      throw new AssertionError("Outside a transaction: " + event);
    }
    sinceLastPosition.add(event);
  }

  private static String text(List<SourceColumn> columns, byte[] row) {
    StringJoiner cells = new StringJoiner(",", "(", ")");
    int at = 0;
    for (SourceColumn column : columns) {
      cells.add(Cells.isUnsent(row, at) ? "?" : String.valueOf(Values.of(column.type(), row, at)));
      at = Cells.next(row, at);
    }
    if (at != row.length) {
      throw new AssertionError("The row has more cells than columns");
    }
    return cells.toString();
  }

  /** Keeps the rows of a read as text. */
  public static final class Rows implements RowSink {
    public final List<String> texts = new ArrayList<>();
    public @Nullable Stamp stamp;
    public Consumer<byte[]> onRow = row -> {};
    private final List<SourceColumn> columns;

    public Rows(List<SourceColumn> columns) {
      this.columns = columns;
    }

    @Override
    public void begin(Stamp read) {
      stamp = read;
    }

    @Override
    public void row(byte[] row) {
      onRow.accept(row);
      texts.add(text(columns, row));
    }
  }
}
