package dev.laketail.mysql.binlog;

import dev.laketail.core.Op;
import dev.laketail.core.source.Gap;
import dev.laketail.mysql.binlog.Group.Outcome;
import dev.laketail.mysql.statement.Effect;
import dev.laketail.mysql.statement.Statement;
import dev.laketail.mysql.statement.Words;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers events into groups. */
public final class Groups implements AutoCloseable {
  private final Events events;
  private final QueryEvents queries;
  private final GroupStarts starts = new GroupStarts();
  private final RowEvents rowEvents = new RowEvents();
  private @Nullable Group open;
  private boolean inTransaction;
  private boolean tentative;
  private Place place;
  private long created;
  private boolean ended;

  Groups(Events events, QueryEvents queries) {
    this.events = events;
    this.queries = queries;
    this.place = events.place();
    this.created = events.created();
  }

  /** The last place that was reached between two groups. */
  public Place place() {
    return place;
  }

  /** When the file of {@link #place} was made. */
  public long created() {
    return created;
  }

  /** Whether the server has said that it will send no more. */
  public boolean hasEnded() {
    return ended;
  }

  public boolean await(int millis) {
    return events.await(millis);
  }

  /** Reads one event, and returns the group that it completes, if any. */
  public @Nullable Group read() {
    Event event = events.next();
    if (event == null) {
      ended = true;
      return null;
    }
    Group complete = take(event) ? open : null;
    if (complete != null) {
      open = null;
      inTransaction = false;
      tentative = false;
      rowEvents.betweenTransactions();
    }
    if (open == null && events.created() != 0) {
      place = events.place();
      created = events.created();
    }
    return complete;
  }

  @Override
  public void close() {
    events.close();
  }

  /** Returns whether the event ends its group. */
  private boolean take(Event event) {
    if (event.type() == Event.FORMAT_DESCRIPTION) {
      open = null; // A crash cut the last file short, and the server rolled this back.
    }
    if (event.isHarmless()) {
      return false;
    }
    Group begun = starts.read(event, place);
    if (begun != null) {
      open = begun;
      inTransaction = GroupStarts.beginsTransaction(event);
      tentative = GroupStarts.isTentative(event);
      return false;
    }
    if (open == null) {
      open = new Group(place, null, event.seconds() * 1_000_000);
      inTransaction = false;
    }
    try {
      return takeInto(open, event);
    } catch (IndexOutOfBoundsException | IllegalArgumentException | UncheckedIOException e) {
      open.lose(
          Gap.Kind.LOST,
          "The binlog holds an event of type %d that cannot be read.".formatted(event.type()));
      return !inTransaction;
    }
  }

  private boolean takeInto(Group group, Event event) {
    Op op = RowEvents.opOf(event);
    if (op != null) {
      Rows rows = rowEvents.read(event, op);
      if (rows != null) {
        group.add(rows);
      }
      return false;
    }
    switch (event.type()) {
      case Event.TABLE_MAP -> {
        rowEvents.map(event);
        return false;
      }
      case Event.XID -> {
        return true;
      }
      case Event.XA_PREPARE -> {
        boolean onePhase = event.body().small(1) != 0;
        group.endAs(onePhase ? Outcome.COMMITTED : Outcome.PREPARED);
        return true;
      }
      case Event.QUERY, Event.COMPRESSED_QUERY, Event.EXECUTE_LOAD_QUERY -> {
        if (QueryEvents.isBegin(event)) {
          inTransaction = true;
          return false;
        }
        return takeStatement(group, queries.read(event));
      }
      case Event.INCIDENT ->
          group.lose(Gap.Kind.SUSPECTED, "The server reports that it failed to log some changes.");
      default ->
          group.lose(
              Gap.Kind.LOST, "The binlog holds an event of the unknown type " + event.type() + ".");
    }
    return !inTransaction;
  }

  private boolean takeStatement(Group group, List<Statement> readings) {
    Statement statement = readings.get(readings.size() - 1);
    Words words = statement.words();
    if (words.take("COMMIT")) {
      return true;
    } else if (words.take("SAVEPOINT")) {
      group.savepoint(words.next());
    } else if (words.take("ROLLBACK")) {
      if (!words.take("TO")) {
        group.rollBack();
        return true;
      }
      group.rollBackTo(words.next());
    } else if (words.take("XA")) {
      return takeXa(group, words.next(), statement.sql());
    } else if (!tentative) {
      addEffects(group, readings);
    }
    return !inTransaction;
  }

  /** The server never writes ALTER or RENAME itself, and either must count only once. */
  private static void addEffects(Group group, List<Statement> readings) {
    List<Effect> asSent = readings.get(0).effects();
    asSent.forEach(group::add);
    if (readings.size() > 1 && !readings.get(0).words().is("ALTER", "RENAME")) {
      readings.get(1).effects().stream().filter(each -> !asSent.contains(each)).forEach(group::add);
    }
  }

  /** The server writes these statements itself, with the name always in the same form. */
  private boolean takeXa(Group group, String verb, String sql) {
    group.nameXid(sql.split(" ", -1)[2]);
    switch (verb) {
      case "COMMIT" -> group.endAs(inTransaction ? Outcome.COMMITTED : Outcome.COMMITS_PREPARED);
      case "ROLLBACK" -> {
        group.rollBack();
        group.endAs(Outcome.ROLLS_BACK_PREPARED);
      }
      default -> {
        inTransaction = true;
        return false;
      }
    }
    return true;
  }
}
