package dev.laketail.pipeline.capture;

import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Source;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeState.Copy;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.derive.Deriver;
import dev.laketail.pipeline.schema.Column;
import dev.laketail.pipeline.support.Tasks;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a table from the source into bronze while its log is being captured. */
public final class TableCopy {

  private final BronzeTable table;
  private final TableName name;
  private final Deriver deriver;
  private final CopySite site;
  private final Source source;
  private final Set<TableRead> reading = ConcurrentHashMap.newKeySet();
  private volatile boolean started;

  public TableCopy(BronzeTable table, Deriver deriver, CopySite site) {
    this.table = table;
    this.name = table.definition().source().name();
    this.deriver = deriver;
    this.site = site;
    this.source = site.source();
  }

  /** Counts the rows of unfinished chunks too. */
  public long copiedRows() {
    return table.state().copy().rows() + reading.stream().mapToLong(TableRead::rows).sum();
  }

  /** Whether this run or an earlier one has read any of the table. */
  public boolean hasStarted() {
    return started || table.state().copy().pending() != null;
  }

  /** Takes the first snapshot, or the rest of it. */
  public void snapshot() {
    retrying(
        () -> {
          Copy copy = table.state().copy();
          if (copy.begin() != null || table.state().damage() != null) {
            return;
          }
          site.control()
              .useLake(copy.rows() == 0 ? deriver::expectSnapshot : deriver::forgetSnapshot);
          if (table.definition().exactCopy()) {
            readExactly();
          } else {
            readChunks(copy.pending() != null ? copy.pending() : plan());
          }
        });
  }

  /**
   * Reads rows again that silver cannot begin without. They count as read at the beginning, which
   * moves past this read so that the log mends them too.
   */
  public void readAgain(List<byte[]> keys) {
    List<Integer> key = deriver.rules().keying().key();
    retrying(
        () -> {
          Copy copy = table.state().copy();
          try (BronzeSink sink =
              new BronzeSink(table, site, Objects.requireNonNull(copy.begin()), (rows, as) -> {})) {
            List<SourceColumn> columns =
                table.state().layout().inSlots(key).stream().map(Column::source).toList();
            if (table.state().gaps().lastWhole() > 0) {
              return; // The repair will read them, and the key may be another by now.
            }
            read(sink, into -> into.readValues(columns, keys));
            Copy extended = new Copy(List.of(), copy.rows(), copy.order(), source.headOrder());
            sink.commit(state -> state.withCopy(extended));
          }
        });
  }

  private void retrying(Runnable work) {
    Backoff backoff = new Backoff(site.control(), site.givesUp());
    int plans = 0;
    while (true) {
      BronzeState before = table.state();
      try {
        work.run();
        return;
      } catch (LaketailException e) {
        site.control().cancelIfStopping();
        if (e.kind() == LaketailException.Kind.COPY_OUTDATED) {
          site.control().useLake(() -> table.commit(TableCopy::withoutPlan));
          site.control().pause(Backoff.delay(plans++));
        } else if (!site.mayRetry(e, before, table)) {
          if (table.state().copy().rows() > before.copy().rows()) {
            backoff.succeeded();
          }
          backoff.waitAfter(e);
        }
      }
    }
  }

  private List<String> plan() {
    requireFollowed();
    return site.limits().withConnection(() -> source.planCopy(name));
  }

  private void readExactly() {
    try (BronzeSink sink = new BronzeSink(table, site, 0, deriver::load)) {
      read(sink, into -> source.copyExactly(name, into.columns(), into));
      long order = sink.read().stamp().order();
      sink.commit(state -> state.withCopy(new Copy(List.of(), sink.read().rows(), order, order)));
    }
  }

  private void readChunks(List<String> chunks) {
    AtomicInteger uncommitted = new AtomicInteger(chunks.size());
    Tasks.untilFailure(
        chunks,
        site.helpers(),
        chunk -> {
          try (BronzeSink sink = new BronzeSink(table, site, 0, deriver::load)) {
            read(sink, into -> source.copyChunk(name, into.columns(), chunk, into));
            // The last commit can end the snapshot too, which matters with many small tables.
            Long begin = uncommitted.get() == 1 ? source.headOrder() : null;
            sink.commit(state -> withChunk(state, chunks, chunk, sink.read().rows(), begin));
            uncommitted.decrementAndGet();
          }
        });
    Copy copy = table.state().copy();
    if (copy.begin() == null && uncommitted.get() == 0) {
      Copy finished = new Copy(List.of(), copy.rows(), 0, source.headOrder());
      site.control().useLake(() -> table.commit(state -> state.withCopy(finished)));
    }
  }

  private void read(BronzeSink sink, Consumer<TableRead> query) {
    reading.add(sink.read());
    try {
      sink.read()
          .run(
              into -> {
                requireFollowed();
                started = true;
                query.accept(into);
              });
    } finally {
      reading.remove(sink.read());
    }
  }

  /** Whatever has the table's name now may be something that must not be read. */
  private void requireFollowed() {
    if (table.state().shape().link() != BronzeState.Link.FOLLOWED) {
      throw new LaketailException(
          LaketailException.Kind.TABLE, name + " cannot be copied for now.");
    }
  }

  private static BronzeState withChunk(
      BronzeState state, List<String> plan, String chunk, long rows, @Nullable Long begin) {
    Copy copy = state.copy();
    List<String> pending = new ArrayList<>(copy.pending() == null ? plan : copy.pending());
    pending.remove(chunk);
    return state.withCopy(new Copy(pending, copy.rows() + rows, 0, begin));
  }

  private static BronzeState withoutPlan(BronzeState state) {
    Copy copy = state.copy();
    return state.withCopy(new Copy(null, copy.rows(), copy.order(), copy.begin()));
  }
}
