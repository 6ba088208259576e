package dev.laketail.mysql.binlog;

import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.Position;
import dev.laketail.core.source.Source.Attachment;
import dev.laketail.mysql.binlog.Cursor.Lead;
import dev.laketail.mysql.binlog.Cursor.Overlap;
import dev.laketail.mysql.client.Session;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds where a lake goes on in the log of whichever server answers now. Changes nothing. */
public final class Resumption {
  private static final String RESET =
      "The server's binlog does not lead up to the lake's position: it was reset or restored, or it is another server's.";

  private final Binlog binlog;
  private final String database;
  private final List<Place> files;

  /** Where to go on, and the log as it is numbered from there. */
  public record Found(Binlog binlog, Attachment attachment) {}

  public Resumption(Binlog binlog, String database) {
    this.binlog = binlog;
    this.database = database;
    this.files = binlog.files();
  }

  /** Returns a position for the tables that are signed at a place. */
  public static Position signedAt(Place head, Binlog binlog, Session session) {
    GtidHistory history = new GtidHistory(binlog, session);
    return new Cursor(
            "", binlog.server(), head, 0, history.executed().toString(), history.isNamed(), null)
        .in(binlog);
  }

  /** Starts at the log's end, above an order. */
  public Found afresh(long order, @Nullable Gap gap) {
    Cursor cursor =
        binlog.call(
            session -> {
              Place head = Visibility.awaitHead(binlog, session);
              GtidHistory history = new GtidHistory(binlog, session);
              return new Cursor(
                  database,
                  binlog.server(),
                  head,
                  binlog.created(head.file()),
                  history.executed().toString(),
                  history.isNamed(),
                  null);
            });
    Binlog numbered = binlog.numberedAfter(cursor.place(), order);
    return new Found(numbered, new Attachment(cursor.in(numbered), gap, false));
  }

  /**
   * Goes on from a position, or says why that cannot be done.
   *
   * @param ahead where the tables stand that have passed it
   */
  public Found after(Position stored, Map<TableName, Position> ahead) {
    Cursor cursor = Cursor.of(stored);
    Map<Cursor, List<TableName>> leading = new LinkedHashMap<>();
    ahead.forEach(
        (table, at) -> leading.computeIfAbsent(Cursor.of(at), any -> new ArrayList<>()).add(table));
    // A run that crashed may have moved tables into a new numbering, and not yet the checkpoint.
    long highest =
        ahead.values().stream().mapToLong(Position::order).reduce(stored.order(), Math::max);
    if (!cursor.server().equals(binlog.server())) {
      return onAnotherServer(highest, cursor, leading);
    }
    Binlog numbered = binlog.numbered(cursor.place(), stored.order());
    boolean purged = cursor.place().fileNumber() < files.get(0).fileNumber();
    Cursor next = purged ? afterPurge(cursor) : cursor;
    if (next == null && lacksTransactionsOf(cursor)) {
      return foreign(highest, RESET);
    }
    if (next == null) {
      return lost(
          highest,
          "The server has purged its binlog up to %s, and the lake had read it only up to %s."
              .formatted(files.get(0).file(), cursor.place()));
    }
    if (!holds(next)
        || !leading.keySet().stream()
            .allMatch(each -> each.place().isBefore(next.place()) || holds(each))) {
      return foreign(highest, RESET);
    }
    if (ahead.values().stream()
        .anyMatch(at -> numbered.order(Cursor.of(at).place()) != at.order())) {
      return lost(
          highest,
          "A run that skipped a lost part of the binlog ended before it had stored where.");
    }
    Place damaged = binlog.damage().lasting();
    if (damaged != null && !damaged.isBefore(next.place())) {
      return lost(
          highest, "The server cannot send its binlog past " + damaged + ", where it is damaged.");
    }
    return new Found(numbered, new Attachment(next.in(numbered), null, false));
  }

  /** Returns how much log comes after a position that {@link #after} has found. */
  public long bytesAfter(Position position) {
    Place place = Cursor.of(position).place();
    long bytes = files.stream().filter(end -> !end.isBefore(place)).mapToLong(Place::offset).sum();
    return Math.max(0, bytes - place.offset());
  }

  private Found lost(long order, String reason) {
    return afresh(order, new Gap(Gap.Kind.LOST, reason));
  }

  private Found foreign(long order, String reason) {
    return afresh(order, new Gap(Gap.Kind.FOREIGN, reason));
  }

  /** A restored server's files may have higher numbers than the lake's, as after a purge. */
  private boolean lacksTransactionsOf(Cursor cursor) {
    return cursor.named() && !history().hasAll(Gtids.parse(cursor.gtids()));
  }

  private boolean holds(Cursor cursor) {
    Place place = cursor.place();
    return binlog.files().stream()
            .anyMatch(end -> end.file().equals(place.file()) && !end.isBefore(place))
        && (cursor.created() == 0 || cursor.created() == binlog.created(place.file()));
  }

  /** GTIDs can show that the purged files held nothing new. */
  private @Nullable Cursor afterPurge(Cursor cursor) {
    String first = files.get(0).file();
    GtidHistory history = history();
    Gtids before = history.before(first);
    return cursor.named() && history.isNamed() && before.toString().equals(cursor.gtids())
        ? cursor.at(Place.startOf(first), binlog.created(first), before, true, cursor.overlap())
        : null;
  }

  private Found onAnotherServer(long order, Cursor cursor, Map<Cursor, List<TableName>> leading) {
    GtidHistory history = history();
    if (!cursor.named()
        || !history.isNamed()
        || !leading.keySet().stream().allMatch(Cursor::named)) {
      return foreign(
          order,
          "Another server has taken over, and without GTIDs its binlog cannot be joined to the last.");
    }
    List<Lead> leads =
        new ArrayList<>(cursor.overlap() == null ? List.of() : cursor.overlap().leads());
    leading.forEach((at, tables) -> leads.add(new Lead(at.gtids(), tables)));
    Gtids taken = Gtids.parse(cursor.gtids());
    if (!history.hasAll(taken)
        || !leads.stream().allMatch(lead -> history.hasAll(Gtids.parse(lead.gtids())))) {
      if (history.isReadOnly()) {
        throw new LaketailException(
            LaketailException.Kind.SOURCE_UNAVAILABLE,
            "This server is read-only, and has not replicated all that the lake has read from the last.");
      }
      return foreign(
          order, "Another server has taken over, and it lacks transactions that the lake has.");
    }
    Place start = history.startOfAllBut(taken);
    if (start == null) {
      return lost(
          order,
          "Another server has taken over, and its binlog no longer has every transaction that the lake lacks.");
    }
    Binlog numbered = binlog.numberedAfter(start, order);
    Overlap overlap = new Overlap(numbered.order(binlog.call(binlog::head)), leads);
    Cursor next =
        new Cursor(
            database,
            binlog.server(),
            start,
            binlog.created(start.file()),
            cursor.gtids(),
            true,
            overlap);
    return new Found(numbered, new Attachment(next.in(numbered), null, true));
  }

  private GtidHistory history() {
    return binlog.call(session -> new GtidHistory(binlog, session));
  }
}
