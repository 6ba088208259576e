package dev.laketail.pipeline.capture;

import dev.laketail.core.Change;
import dev.laketail.core.LaketailException;
import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.core.source.RowSink;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.schema.Column;
import dev.laketail.pipeline.schema.Layout;
import dev.laketail.pipeline.schema.Place;
import dev.laketail.pipeline.support.Groups;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes the rows of one read of the source, at the allowed pace, and hands them on in groups. */
public final class TableRead implements RowSink {
  private static final int VALUES_PER_QUERY = 1000;

  private final BronzeState state;
  private final CopySite site;
  private final List<SourceColumn> columns;
  private final Projection projection;
  private final Groups<Change> groups;
  private final Place first;
  private final int stride;
  private @Nullable Stamp stamp;
  private volatile long rows;
  private int unpaced;

  /**
   * Makes a sink for the columns that the table has in a state.
   *
   * @param first that of the first row, unless the source gives a higher order
   */
  public TableRead(BronzeState state, CopySite site, Place first, Consumer<List<Change>> target) {
    Layout layout = state.layout();
    this.state = state;
    this.site = site;
    this.columns = layout.read().stream().map(Column::source).toList();
    this.projection = new Projection(columns, layout, site.hashKey());
    this.groups = Groups.ofChanges(site.budget(), target);
    this.first = first;
    this.stride = site.limits().stride();
  }

  public List<SourceColumn> columns() {
    return columns;
  }

  public long rows() {
    return rows;
  }

  /** When and where it read. */
  public Stamp stamp() {
    return Objects.requireNonNullElse(stamp, new Stamp(first.order(), 0, ""));
  }

  /** Runs a query into this sink, on one of the connections that all copies share. */
  public void run(Consumer<TableRead> query) {
    site.limits()
        .withConnection(
            () -> {
              query.accept(this);
              groups.flush();
              return this;
            });
  }

  /** Reads the rows that have one of these rows of values in some columns. */
  public void readValues(List<SourceColumn> valueColumns, List<byte[]> values) {
    for (int i = 0; i < values.size(); i += VALUES_PER_QUERY) {
      site.source()
          .copyKeys(
              state.table(),
              columns,
              valueColumns,
              values.subList(i, Math.min(values.size(), i + VALUES_PER_QUERY)),
              this);
    }
  }

  @Override
  public void begin(Stamp read) {
    // A read goes by names. It has begun, so its table is locked against further renames.
    if (ProtectedColumns.haveMoved(state, site.source())) {
      throw new LaketailException(
          LaketailException.Kind.TABLE,
          "A column of %s was dropped or renamed, so its copy could read a protected one."
              .formatted(state.table()));
    }
    stamp = new Stamp(Math.max(first.order(), read.order()), read.micros(), read.position());
  }

  @Override
  @SuppressWarnings("NonAtomicVolatileUpdate") // Only one thread writes.
  public void row(byte[] row) {
    if (unpaced-- == 0) {
      site.limits().pace(stride);
      unpaced = stride - 1;
    }
    groups.accept(
        new Change(
            Op.READ,
            Objects.requireNonNull(stamp),
            first.rowOrder() + rows++,
            null,
            projection.apply(row)));
  }
}
