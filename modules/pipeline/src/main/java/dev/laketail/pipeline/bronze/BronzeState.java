package dev.laketail.pipeline.bronze;

import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.Values;
import dev.laketail.core.source.Position;
import dev.laketail.pipeline.schema.Layout;
import dev.laketail.pipeline.schema.Pause;
import dev.laketail.pipeline.schema.Protection;
import dev.laketail.pipeline.schema.Registry;
import dev.laketail.pipeline.schema.SchemaVersion;
import dev.laketail.pipeline.schema.TableDefinition;
import dev.laketail.pipeline.schema.Verdict;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The progress that each commit to a bronze table stores with its rows.
 *
 * @param entered where and when the table entered the lake
 * @param verdicts on schema changes, by their numbers in the {@link Registry}
 * @param damage where another program has made bronze itself unfit to derive from
 * @param stop where derive found that bronze breaks the table's settings
 */
public record BronzeState(
    TableDefinition definition,
    Stamp entered,
    Shape shape,
    Map<Integer, Verdict> verdicts,
    Copy copy,
    Log log,
    Totals totals,
    Gaps gaps,
    @Nullable Verified verified,
    @Nullable Pause damage,
    @Nullable Pause stop) {

  /** Whether the log carries the table's changes. */
  public enum Link {
    FOLLOWED,
    DETACHED,
    GONE
  }

  /**
   * The table at the source, as last seen. Only capture changes it.
   *
   * @param signature the source's own description
   * @param versions those after the first
   * @param obstacle why a detached table cannot rejoin, and the remedy
   * @param interjections how many there have been; see {@link Place}
   */
  public record Shape(
      String signature,
      List<SchemaVersion> versions,
      Link link,
      @Nullable String obstacle,
      long interjections) {}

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

  /** The last verification. */
  public record Verified(long micros, long differingRows, boolean repaired) {}

  /**
   * Starts a table that takes the transactions after a position.
   *
   * @param where the position in the source's words
   */
  public static BronzeState initial(
      TableDefinition definition, String signature, Position position, String where) {
    return new BronzeState(
        definition,
        new Stamp(position.order(), Values.nowMicros(), where),
        new Shape(signature, List.of(), Link.FOLLOWED, null, 0),
        Map.of(),
        new Copy(null, 0, 0, null),
        new Log(0, position, 0, 0),
        new Totals(0, 0, 0, 0),
        Gaps.NONE,
        null,
        null,
        null);
  }

  public TableName table() {
    return definition.source().name();
  }

  public Layout layout() {
    return Layout.of(definition, shape.versions());
  }

  public Registry registry() {
    return new Registry(definition, shape.versions(), verdicts);
  }

  /** Where silver and history stand still, whatever the cause. */
  public @Nullable Pause pause() {
    Pause hold = shape.versions().isEmpty() ? null : registry().hold();
    return Pause.earlier(Pause.earlier(damage, stop), hold);
  }

  public BronzeState withProtection(Protection next) {
    return new BronzeState(
        definition.with(next),
        entered,
        shape,
        verdicts,
        copy,
        log,
        totals,
        gaps,
        verified,
        damage,
        stop);
  }

  public BronzeState withVerdict(List<Registry.Entry> entries, Verdict verdict) {
    Map<Integer, Verdict> next = new TreeMap<>(verdicts);
    entries.forEach(entry -> next.put(entry.number(), verdict));
    return new BronzeState(
        definition, entered, shape, next, copy, log, totals, gaps, verified, damage, stop);
  }

  public BronzeState withCopy(Copy next) {
    return new BronzeState(
        definition, entered, shape, verdicts, next, log, totals, gaps, verified, damage, stop);
  }

  public BronzeState withLog(Shape nextShape, Log next) {
    return new BronzeState(
        definition, entered, nextShape, verdicts, copy, next, totals, gaps, verified, damage, stop);
  }

  public BronzeState withGaps(UnaryOperator<Gaps> change) {
    return new BronzeState(
        definition,
        entered,
        shape,
        verdicts,
        copy,
        log,
        totals,
        change.apply(gaps),
        verified,
        damage,
        stop);
  }

  public BronzeState withVerified(Verified next) {
    return new BronzeState(
        definition, entered, shape, verdicts, copy, log, totals, gaps, next, damage, stop);
  }

  public BronzeState withDamage(Pause found) {
    return new BronzeState(
        definition,
        entered,
        shape,
        verdicts,
        copy,
        log,
        totals,
        gaps,
        verified,
        Pause.earlier(damage, found),
        stop);
  }

  public BronzeState withStop(@Nullable Pause next) {
    return new BronzeState(
        definition, entered, shape, verdicts, copy, log, totals, gaps, verified, damage, next);
  }

  BronzeState plus(Totals more) {
    return new BronzeState(
        definition,
        entered,
        shape,
        verdicts,
        copy,
        log,
        totals.plus(more),
        gaps,
        verified,
        damage,
        stop);
  }
}
