package dev.laketail.pipeline.repair;

import dev.laketail.core.Change;
import dev.laketail.core.LaketailException;
import dev.laketail.core.Stamp;
import dev.laketail.core.Values;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeState.Link;
import dev.laketail.pipeline.capture.Backoff;
import dev.laketail.pipeline.capture.CopySite;
import dev.laketail.pipeline.capture.TableRead;
import dev.laketail.pipeline.derive.DeriveRules;
import dev.laketail.pipeline.derive.Derived;
import dev.laketail.pipeline.derive.Differences;
import dev.laketail.pipeline.derive.Shadow;
import dev.laketail.pipeline.derive.SilverRows;
import dev.laketail.pipeline.derive.Workshop;
import dev.laketail.pipeline.schema.Column;
import dev.laketail.pipeline.schema.Layout;
import dev.laketail.pipeline.schema.Place;
import dev.laketail.pipeline.support.Tasks;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads a table, or some of its rows, into a {@link Shadow} and keeps that level with bronze. */
final class Reread implements AutoCloseable {
  private static final int MAX_INCOMPLETE_KEYS = 50_000;

  private final LiveTable table;
  private final CopySite site;
  private final Workshop workshop;
  private final Source source;
  private final long serverChanges;
  private final BronzeState state;
  private final DeriveRules rules;
  private @Nullable Shadow shadow;

  /** The keys that count, if not all do. */
  private @Nullable Set<ByteBuffer> keys;

  private long batch;
  private long exactOrder;
  private long mendedUntil;
  private boolean mending;
  private final AtomicLong readMicros = new AtomicLong();

  /** Waits until the lake has the table's present columns, and all that the source has logged. */
  Reread(LiveTable table, CopySite site, Workshop workshop) {
    this.table = table;
    this.site = site;
    this.workshop = workshop;
    this.source = site.source();
    this.serverChanges = table.serverChanges();
    table.awaitDerived(source.headOrder());
    this.state = table.bronze().state();
    this.rules = table.rulesOf(state);
    this.batch = state.log().batch();
    withLake(lake -> lake);
  }

  DeriveRules rules() {
    return rules;
  }

  Layout layout() {
    return state.layout();
  }

  /** Whether chunks and single rows can be read and then mended, which goes by the source's key. */
  boolean goesByKey() {
    return rules.keying().findsRowsByKey()
        && !rules.keying().declared()
        && keyColumns().stream().noneMatch(Column::hashed);
  }

  /** When the last row was read, by the source's clock. */
  long readMicros() {
    return readMicros.get() == 0 ? Values.nowMicros() : readMicros.get();
  }

  Shadow shadow() {
    return Objects.requireNonNull(shadow);
  }

  /** With {@code gently}, it uses one connection. */
  void readAll(boolean gently) {
    Shadow target = open(withLake(lake -> lake.progress().rows()));
    if (goesByKey()) {
      Tasks.untilFailure(
          site.limits().withConnection(() -> source.planCopy(state.table())),
          gently ? Tasks.ALONE : site.helpers(),
          chunk ->
              readPatiently(
                  target::load,
                  into -> source.copyChunk(state.table(), into.columns(), chunk, into)));
      mend();
    } else {
      exactOrder =
          read(target::load, into -> source.copyExactly(state.table(), into.columns(), into))
              .order();
      table.awaitDerived(exactOrder);
    }
  }

  /** Reads the rows with these keys, and those that have certain values now. Returns all keys. */
  @SuppressWarnings("ByteBufferBackingArray")
  List<byte[]> readSome(List<byte[]> known, Map<List<SourceColumn>, List<byte[]>> values) {
    Shadow target = open(known.size());
    Set<ByteBuffer> all =
        known.stream().map(ByteBuffer::wrap).collect(Collectors.toCollection(HashSet::new));
    keys = all;
    Consumer<List<Change>> load =
        reads -> {
          reads.forEach(
              read ->
                  all.add(ByteBuffer.wrap(target.keyCells(Objects.requireNonNull(read.after())))));
          target.load(reads);
        };
    values.forEach((columns, rows) -> readByValues(columns, rows, load));
    readByKeys(known, load);
    mend();
    return all.stream().map(ByteBuffer::array).toList();
  }

  /**
   * Does work on the table as derive has it, with the shadow at the same batch.
   *
   * @throws Outdated if the table is no longer the one that was read
   */
  <T> T withLake(Function<Derived, T> work) {
    return table.withDeriver(
        deriver -> {
          Derived lake = deriver.derived();
          BronzeState now = table.bronze().state();
          if (lake == null
              || now.pause() != null
              || now.shape().link() != Link.FOLLOWED
              || now.shape().versions().size() != state.shape().versions().size()
              || !lake.rules().fingerprint().equals(rules.fingerprint())
              || table.serverChanges() != serverChanges) {
            throw new Outdated();
          }
          return work.apply(lake);
        });
  }

  /** Whether the lake differs, if it has columns that a comparison with silver cannot see. */
  boolean differsBeyond(SilverRows silver) {
    List<Integer> slots = layout().read().stream().map(Column::slot).toList();
    if (slots.size() == silver.columns().size()) {
      return false;
    }
    try (Differences differences = new Differences(shadow(), slots, workshop)) {
      return withLake(
          lake -> {
            follow(lake.progress().batch());
            differences.findAll(lake);
            return !differences.isEmpty();
          });
    }
  }

  /** Applies bronze's batches up to one that derive has applied. */
  void follow(long last) {
    if (last > batch) {
      table
          .bronze()
          .reader(table.bronze().state(), workshop.budget(), workshop.spillFolder())
          .readBatches(batch, last, this::apply);
      batch = last;
    }
  }

  /** Does most of the following before derive has to stand still for the rest. */
  void followDerive() {
    follow(withLake(lake -> lake.progress().batch()));
  }

  @Override
  public void close() {
    if (shadow != null) {
      shadow.close();
    }
  }

  private Shadow open(long expectedRows) {
    shadow = new Shadow(rules, workshop, expectedRows);
    return shadow;
  }

  private void mend() {
    mending = true;
    while (mending) {
      mendedUntil = source.headOrder();
      table.awaitDerived(mendedUntil);
      followDerive();
      List<byte[]> incomplete = incompleteKeys(MAX_INCOMPLETE_KEYS);
      mending = !incomplete.isEmpty();
      readByKeys(incomplete, reads -> reads.forEach(read -> shadow().apply(read, true)));
    }
  }

  private void apply(Change change) {
    workshop.control().cancelIfStopping();
    long order = change.stamp().order();
    if (mending && order > mendedUntil) {
      mending = !incompleteKeys(1).isEmpty();
      mendedUntil = Long.MAX_VALUE;
    }
    if (order > exactOrder) {
      shadow().apply(change, mending);
    }
  }

  private List<byte[]> incompleteKeys(int limit) {
    Set<ByteBuffer> wanted = keys;
    return shadow()
        .incompleteKeys(limit, key -> wanted == null || wanted.contains(ByteBuffer.wrap(key)));
  }

  private List<Column> keyColumns() {
    return state.layout().inSlots(rules.keying().key());
  }

  private void readByKeys(List<byte[]> rows, Consumer<List<Change>> target) {
    readByValues(keyColumns().stream().map(Column::source).toList(), rows, target);
  }

  private void readByValues(
      List<SourceColumn> columns, List<byte[]> rows, Consumer<List<Change>> target) {
    if (!rows.isEmpty()) {
      read(target, into -> into.readValues(columns, rows));
    }
  }

  /** A chunk may be read twice, so a lost connection need not cost the others. */
  private void readPatiently(Consumer<List<Change>> target, Consumer<TableRead> query) {
    Backoff backoff = new Backoff(site.control(), site.givesUp());
    while (true) {
      try {
        read(target, query);
        return;
      } catch (LaketailException e) {
        backoff.waitAfter(e);
      }
    }
  }

  private Stamp read(Consumer<List<Change>> target, Consumer<TableRead> query) {
    TableRead read = new TableRead(state, site, new Place(0, 0), target);
    read.run(query);
    readMicros.accumulateAndGet(read.stamp().micros(), Math::max);
    return read.stamp();
  }
}
