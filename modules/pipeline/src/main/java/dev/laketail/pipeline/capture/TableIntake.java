package dev.laketail.pipeline.capture;

import dev.laketail.core.Change;
import dev.laketail.core.Op;
import dev.laketail.core.Stamp;
import dev.laketail.core.source.Definition;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.LogListener.Followed;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Source.Drift;
import dev.laketail.core.source.Source.Rejoined;
import dev.laketail.core.source.SourceColumn;
import dev.laketail.pipeline.bronze.BronzeState;
import dev.laketail.pipeline.bronze.BronzeState.Link;
import dev.laketail.pipeline.bronze.BronzeState.Shape;
import dev.laketail.pipeline.bronze.ChangeLog;
import dev.laketail.pipeline.bronze.Gaps;
import dev.laketail.pipeline.schema.Column;
import dev.laketail.pipeline.schema.Layout;
import dev.laketail.pipeline.schema.Place;
import dev.laketail.pipeline.schema.Redefinition;
import dev.laketail.pipeline.schema.SchemaVersion;
import dev.laketail.pipeline.schema.TableDefinition;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers one table's part of the open round. It lives as long as a connection to the log. */
final class TableIntake {
  private final Intake intake;
  private final TableDefinition definition;
  private final @Nullable String hashKey;
  private final Path spillFolder;
  private final Function<Definition, @Nullable String> objection;
  private final Function<Definition, @Nullable String> swap;

  /** Bronze has every transaction up to here, or a copy covers it. */
  private Position stored;

  private String signature;
  private List<SchemaVersion> versions;
  private Layout layout;
  private Link link;
  private @Nullable String obstacle;
  private long interjections;

  private @Nullable List<SourceColumn> columns;
  private @Nullable Projection projection;
  private @Nullable Drift drift;
  private long lastOrder;
  private long rowOrder;

  private @Nullable ChangeLog records;
  private long changes;
  private long micros;
  private final List<UnaryOperator<Gaps>> gaps = new ArrayList<>();

  /** The gaps of this round. One marker of each kind will do, however often it happens. */
  private final Set<List<Object>> marked = new HashSet<>();

  /** Whether a gap of the whole table has opened since the last repair, stored or not. */
  private boolean wholeGap;

  private boolean metWholeGap;

  /**
   * The objection says why a table that has taken this one's name must not be captured, and the
   * swap why that needs a person's consent.
   */
  TableIntake(
      Intake intake,
      @Nullable String hashKey,
      Path spillFolder,
      Function<Definition, @Nullable String> objection,
      Function<Definition, @Nullable String> swap) {
    BronzeState state = intake.table().state();
    this.intake = intake;
    this.definition = state.definition();
    this.hashKey = hashKey;
    this.spillFolder = spillFolder;
    this.objection = objection;
    this.swap = swap;
    this.stored = state.log().position();
    this.signature = state.shape().signature();
    this.versions = state.shape().versions();
    this.layout = state.layout();
    this.link = state.shape().link();
    this.obstacle = state.shape().obstacle();
    this.interjections = state.shape().interjections();
  }

  Intake intake() {
    return intake;
  }

  Layout layout() {
    return layout;
  }

  Link link() {
    return link;
  }

  String signature() {
    return signature;
  }

  Followed followed() {
    return new Followed(
        signature, stored.order(), layout.protectsAny() || definition.protection().protectsAny());
  }

  boolean takes(Stamp transaction) {
    return link == Link.FOLLOWED && transaction.order() > stored.order();
  }

  /** Returns the bytes that it kept. */
  @SuppressWarnings("ReferenceEquality")
  int add(
      Stamp transaction,
      List<SourceColumn> incoming,
      Op op,
      byte @Nullable [] before,
      byte @Nullable [] after) {
    if (op != Op.TRUNCATE && incoming != columns) {
      if (!Set.copyOf(layout.live().stream().map(Column::source).toList()).containsAll(incoming)) {
        gapIn(
            transaction,
            new Gap(
                Gap.Kind.DETACHED, "The log has columns of it that the source has not announced."),
            false);
        return 0;
      }
      columns = incoming;
      projection = new Projection(incoming, layout, hashKey);
    }
    Change change =
        new Change(op, transaction, nextRowOrder(transaction), project(before), project(after));
    records().add(change);
    changes++;
    micros = transaction.micros();
    return change.rowBytes();
  }

  /** Returns whether it is the first of its kind in this round. */
  boolean gapIn(Stamp transaction, Gap gap, boolean narrow) {
    boolean isNew = open(gap, narrow);
    if (isNew) {
      records().add(new Change(Op.GAP, transaction, nextRowOrder(transaction), null, null));
    }
    return isNew;
  }

  /** Whether any row may be missing, for the first who asks in a round. */
  boolean meetsWholeGap() {
    boolean meets = !metWholeGap && (wholeGap || !intake.table().state().gaps().isNarrow());
    metWholeGap |= meets;
    return meets;
  }

  /** Whether the first copy may not have seen the rows as they were before an order. */
  boolean isCopyingAt(long order) {
    Long begin = intake.table().state().copy().begin();
    return begin == null || begin >= order;
  }

  /** Records a gap that no transaction tells, where the log stands. */
  void gapAt(Stamp here, Gap gap, boolean narrow) {
    if (open(gap, narrow)) {
      mark(Op.GAP, here, interject(here));
    }
  }

  void signIn(Stamp transaction, String next, @Nullable Definition redefined) {
    String refusal = sign(next, redefined, transaction, true);
    if (refusal != null) {
      gapIn(transaction, new Gap(Gap.Kind.DETACHED, "Another table has taken its name."), false);
    }
  }

  /** Whether the next audit can tell anything new. */
  boolean isAudited() {
    return link == Link.FOLLOWED && drift == null;
  }

  void found(Drift found) {
    drift = found;
  }

  /** Returns the order that the log must reach before a finding takes effect, or zero. */
  long awaitedOrder() {
    return drift == null ? 0 : drift.from();
  }

  void applyFinding(Stamp here) {
    Drift found = drift;
    if (found == null || found.from() > here.order()) {
      return;
    }
    if (sign(found.signature(), found.definition(), here, false) != null) {
      gapAt(here, new Gap(Gap.Kind.DETACHED, "Another table has taken its name."), false);
    }
    if (found.gap() != null) {
      gapAt(here, found.gap(), false);
    }
  }

  boolean mayRejoin(boolean evenIfRefused) {
    return link != Link.FOLLOWED
        && intake.table().state().gaps().objection() == null
        && (evenIfRefused || (link == Link.DETACHED && obstacle == null));
  }

  /** Takes the log again from a position on, if the table is there and may be captured. */
  void rejoin(Rejoined rejoined, Stamp there) {
    Definition now = rejoined.definition();
    String refusal =
        now == null ? rejoined.obstacle() : sign(rejoined.signature(), now, there, false);
    Link next = refusal != null ? Link.DETACHED : now == null ? Link.GONE : Link.FOLLOWED;
    if (next != link || !Objects.equals(refusal, obstacle)) {
      records();
    }
    link = next;
    obstacle = refusal;
    if (link == Link.FOLLOWED && rejoined.position().order() > stored.order()) {
      stored = rejoined.position();
    }
  }

  /** Appends differences as one transaction, and closes the gaps up to a number. */
  void repair(Stamp here, ChangeLog differences, long closes) {
    Place place = interject(here);
    Stamp stamp = new Stamp(place.order(), here.micros(), here.position());
    ChangeLog target = records();
    long[] count = {0};
    differences.forEach(
        change ->
            target.add(
                new Change(
                    change.op(),
                    stamp,
                    place.rowOrder() + count[0]++,
                    change.before(),
                    change.after())));
    gaps.add(known -> known.closed(closes, place.order(), count[0]));
    wholeGap = false;
  }

  /** Returns what the round has for the table, if anything, and starts anew. */
  @Nullable Delivery endRound(Position end) {
    if (records == null) {
      return null;
    }
    List<UnaryOperator<Gaps>> steps = List.copyOf(gaps);
    Delivery delivery =
        new Delivery(
            intake.table(),
            records,
            changes,
            stored.order() > end.order() ? stored : end,
            micros,
            new Shape(signature, versions, link, obstacle, interjections),
            known ->
                steps.stream().reduce(known, (so, step) -> step.apply(so), (one, other) -> other));
    records = null;
    changes = 0;
    micros = 0;
    gaps.clear();
    marked.clear();
    metWholeGap = false;
    return delivery;
  }

  void discard() {
    if (records != null) {
      records.close();
    }
  }

  /** Returns why the new definition is refused, in which case nothing has changed. */
  private @Nullable String sign(
      String next, @Nullable Definition redefined, Stamp stamp, boolean inLog) {
    drift = null;
    if (redefined != null) {
      Redefinition change =
          new Redefinition(layout, redefined, definition.protection(), intake.applies());
      String refusal = redefined.traced() ? null : refusal(change, redefined);
      if (refusal != null) {
        return refusal;
      }
      String swapped = redefined.traced() ? null : swap.apply(redefined);
      if (swapped != null) {
        // It is stored, as no sign of the swap is left once the other table has rejoined.
        records();
        gaps.add(known -> known.objecting(swapped, false));
        return swapped;
      }
      Place place = inLog ? Place.beforeTransaction(stamp.order()) : interject(stamp);
      SchemaVersion version = change.version(place, stamp, !intake.settings().key().isEmpty());
      if (version != null) {
        add(version, change, stamp, inLog);
      }
    }
    signature = next;
    records();
    return null;
  }

  private @Nullable String refusal(Redefinition change, Definition redefined) {
    String suspect = change.suspectedRename();
    return suspect == null
        ? objection.apply(redefined)
        : "%s has lost its protected column %s, which may be one of its new columns now. Name those in `exclude` or `hash`, or take %2$s out of there."
            .formatted(definition.source().name(), suspect);
  }

  private void add(SchemaVersion version, Redefinition change, Stamp stamp, boolean inLog) {
    versions = Stream.concat(versions.stream(), Stream.of(version)).toList();
    layout = Layout.of(definition, versions);
    columns = null;
    intake.cascaded().outdate();
    mark(Op.SCHEMA, stamp, inLog ? new Place(stamp.order(), nextRowOrder(stamp)) : version.place());
    // The first copy goes by names, so it may have read rows under the wrong ones.
    boolean copying = isCopyingAt(stamp.order());
    if (change.needsRepair() || copying) {
      Gap gap =
          new Gap(
              Gap.Kind.UNLOGGED,
              copying
                  ? "Its schema changed during its first copy."
                  : "Its key or the type of a column has changed.");
      if (inLog) {
        gapIn(stamp, gap, false);
      } else {
        gapAt(stamp, gap, false);
      }
    }
  }

  private boolean open(Gap gap, boolean narrow) {
    if (gap.kind().detaches()) {
      link = link == Link.GONE ? link : Link.DETACHED;
      drift = null;
    }
    records();
    wholeGap |= !narrow;
    boolean isNew = marked.add(List.of(gap.kind(), narrow));
    if (isNew) {
      gaps.add(known -> known.plus(gap, narrow));
    }
    return isNew;
  }

  private Place interject(Stamp here) {
    return Place.interjected(Math.max(here.order(), stored.order()), ++interjections);
  }

  private void mark(Op marker, Stamp stamp, Place place) {
    records()
        .add(
            new Change(
                marker,
                new Stamp(place.order(), stamp.micros(), stamp.position()),
                place.rowOrder(),
                null,
                null));
  }

  private long nextRowOrder(Stamp transaction) {
    rowOrder = transaction.order() == lastOrder ? rowOrder + 1 : 0;
    lastOrder = transaction.order();
    return rowOrder;
  }

  private byte @Nullable [] project(byte @Nullable [] row) {
    return row == null ? null : Objects.requireNonNull(projection).apply(row);
  }

  private ChangeLog records() {
    if (records == null) {
      records = new ChangeLog(spillFolder);
    }
    return records;
  }
}
