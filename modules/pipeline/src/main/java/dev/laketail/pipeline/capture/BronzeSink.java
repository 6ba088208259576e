package dev.laketail.pipeline.capture;

import dev.laketail.core.Change;
import dev.laketail.core.LaketailException;
import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.source.RowSink;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.lake.parquet.ColumnChunk;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.bronze.BronzeWriter;
import dev.laketail.pipeline.bronze.LakeColumn;
import dev.laketail.pipeline.support.Groups;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Writes the rows of a read as one batch of bronze. */
final class BronzeSink implements RowSink, AutoCloseable {
  // Row order bits: [1][batch: 28][row: 34]. A row that is read sorts after a change of its order.
  private static final long READ_ROW = 1L << 62;
  private static final int ROW_BITS = 34;

  private final BronzeTable table;
  private final CopySite site;
  private final BronzeWriter writer;
  private final List<SourceColumn> columns;
  private final Projection projection;
  private final Groups<Change> groups;
  private final long lowestOrder;
  private final int stride;
  private @Nullable Stamp stamp;
  private long rows;
  private int unpaced;
  private boolean offered;

  /**
   * Makes a sink.
   *
   * @param lowestOrder the order of the rows, unless the source gives a higher one
   * @param written is told of each row group and its encoded columns
   */
  BronzeSink(
      BronzeTable table,
      CopySite site,
      long lowestOrder,
      BiConsumer<List<Change>, List<ColumnChunk>> written) {
    List<LakeColumn> captured = table.definition().columns();
    this.table = table;
    this.site = site;
    this.writer = table.newBatch(table.state().shape());
    this.columns = captured.stream().map(LakeColumn::source).toList();
    this.projection = new Projection(columns, captured, site.hashKey());
    this.lowestOrder = lowestOrder;
    this.stride = site.limits().stride();
    this.groups =
        Groups.ofChanges(
            site.budget(),
            group ->
                site.control()
                    .useLake(
                        () ->
                            written.accept(
                                group, writer.append(group).subList(0, captured.size()))));
  }

  /** The columns to ask the source for: excluded ones never leave it. */
  List<SourceColumn> columns() {
    return columns;
  }

  long rows() {
    return rows;
  }

  long order() {
    return stamp == null ? lowestOrder : stamp.order();
  }

  @Override
  public void begin(Stamp read) {
    requireProtectedColumnsInPlace();
    stamp = new Stamp(Math.max(lowestOrder, read.order()), read.micros(), read.position());
  }

  @Override
  public void row(byte[] row) {
    if (unpaced-- == 0) {
      site.limits().pace(stride);
      unpaced = stride - 1;
    }
    long rowOrder = READ_ROW + (writer.batch() << ROW_BITS) + rows++;
    groups.accept(
        new Change(Op.READ, Objects.requireNonNull(stamp), rowOrder, null, projection.apply(row)));
  }

  void flush() {
    groups.flush();
  }

  void commit(UnaryOperator<BronzeState> change) {
    groups.flush();
    site.control()
        .useLake(
            () -> {
              offered = true;
              table.commit(writer, change);
            });
  }

  @Override
  public void close() {
    if (!offered) {
      writer.discard();
    }
  }

  /** A read goes by names. It has begun, so its table is locked against further renames. */
  private void requireProtectedColumnsInPlace() {
    TableName name = table.definition().source().name();
    if (ProtectedColumns.haveMoved(table.state(), site.source())) {
      throw new LaketailException(
          LaketailException.Kind.TABLE,
          "A column of %s was dropped or renamed, so its copy could read a protected one."
              .formatted(name));
    }
  }
}
