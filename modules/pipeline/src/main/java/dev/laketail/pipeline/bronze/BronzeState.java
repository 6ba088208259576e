package dev.laketail.pipeline.bronze;

import dev.laketail.core.source.Position;
import dev.laketail.core.source.SourceColumn;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The progress that each commit to a bronze table stores with its rows.
 *
 * @param gap where the log stops being enough to derive from
 * @param stop where derive found that bronze breaks the table's settings
 */
public record BronzeState(
    TableDefinition definition,
    Shape shape,
    Copy copy,
    Log log,
    Totals totals,
    @Nullable Pause gap,
    @Nullable Pause stop) {

  /**
   * The table at the source, as last seen.
   *
   * @param signature the source's own description, for its audit
   * @param logged the columns of the last change, if they are not those of the definition
   * @param added the columns that bronze has gained
   * @param withheld whether bronze takes no more rows, because a protected column may now be coming
   *     under another name
   */
  public record Shape(
      String signature,
      @Nullable List<SourceColumn> logged,
      List<LakeColumn> added,
      boolean withheld) {}

  /**
   * The first snapshot.
   *
   * @param pending the chunks still to read, or null while there is no plan
   * @param order that of its rows: zero, or for an exact read the last order that it includes
   * @param begin the order at which silver and history begin, or null until all is read
   */
  public record Copy(@Nullable List<String> pending, long rows, long order, @Nullable Long begin) {}

  /**
   * The last commit of changes.
   *
   * @param position no transaction before it is taken again
   * @param micros the source's commit time of the last change; zero before the first
   */
  public record Log(long batch, Position position, long changes, long micros) {
    public long order() {
      return position.order();
    }
  }

  /** Over all commits. */
  public record Totals(long lastBatch, long records, long rawValues, int largestRowBytes) {
    Totals plus(Totals more) {
      return new Totals(
          Math.max(lastBatch, more.lastBatch),
          records + more.records,
          rawValues + more.rawValues,
          Math.max(largestRowBytes, more.largestRowBytes));
    }
  }

  /** Starts a table that takes the transactions after a position. */
  public static BronzeState initial(
      TableDefinition definition, String signature, Position position) {
    return new BronzeState(
        definition,
        new Shape(signature, null, List.of(), false),
        new Copy(null, 0, 0, null),
        new Log(0, position, 0, 0),
        new Totals(0, 0, 0, 0),
        null,
        null);
  }

  public static List<LakeColumn> columns(TableDefinition definition, Shape shape) {
    List<LakeColumn> columns = new ArrayList<>(definition.columns());
    columns.addAll(shape.added());
    return columns;
  }

  public @Nullable Pause pause() {
    return Pause.earlier(gap, stop);
  }

  public BronzeState withCopy(Copy next) {
    return new BronzeState(definition, shape, next, log, totals, gap, stop);
  }

  public BronzeState withLog(Shape nextShape, Log next) {
    return new BronzeState(definition, nextShape, copy, next, totals, gap, stop);
  }

  public BronzeState withGap(@Nullable Pause found) {
    return new BronzeState(definition, shape, copy, log, totals, Pause.earlier(gap, found), stop);
  }

  public BronzeState withStop(@Nullable Pause next) {
    return new BronzeState(definition, shape, copy, log, totals, gap, next);
  }

  BronzeState plus(Totals more) {
    return new BronzeState(definition, shape, copy, log, totals.plus(more), gap, stop);
  }
}
