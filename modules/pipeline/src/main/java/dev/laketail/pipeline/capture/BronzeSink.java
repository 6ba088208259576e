package dev.laketail.pipeline.capture;

import dev.laketail.core.Change;
import dev.laketail.lake.parquet.ColumnChunk;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeTable;
import dev.laketail.pipeline.bronze.BronzeWriter;
import dev.laketail.pipeline.schema.Place;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;

/** Writes the rows of reads as one batch of bronze. */
final class BronzeSink implements AutoCloseable {
  // Row order bits: [0][1][0][batch: 27][row: 34]. A read row sorts after a change of its order.
  private static final long READ_ROW = 1L << 62;
  private static final int ROW_BITS = 34;

  private final BronzeTable table;
  private final CopySite site;
  private final BronzeWriter writer;
  private final TableRead read;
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
    BronzeState state = table.state();
    this.table = table;
    this.site = site;
    this.writer = table.newBatch(state.layout());
    this.read =
        new TableRead(
            state,
            site,
            new Place(lowestOrder, READ_ROW + (writer.batch() << ROW_BITS)),
            group -> site.control().useLake(() -> written.accept(group, writer.append(group))));
  }

  TableRead read() {
    return read;
  }

  void commit(UnaryOperator<BronzeState> change) {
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
}
