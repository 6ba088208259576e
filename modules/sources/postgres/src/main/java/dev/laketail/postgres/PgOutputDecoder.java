package dev.laketail.postgres;

import dev.laketail.core.Op;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.LogListener;
import dev.laketail.postgres.Binding.Tuple;
import dev.laketail.postgres.FollowedTables.Entry;
import dev.laketail.postgres.LoggedRelations.Transaction;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Turns the messages of pgoutput's protocol 1 into calls of a listener. */
final class PgOutputDecoder {
  /** PostgreSQL's clock starts in the year 2000. */
  static final long EPOCH_MICROS = 946_684_800_000_000L;

  private final LoggedRelations relations;
  private final boolean checkText;
  private final RowBuilder row = new RowBuilder();
  private final Outbox outbox;
  private volatile Place reached;

  private boolean inTransaction;
  private boolean announced;
  private long commitLsn;
  private long commitMicros;
  private long xid;

  PgOutputDecoder(LoggedRelations relations, Place from, boolean checkText) {
    this.relations = relations;
    this.outbox = relations.outbox();
    this.reached = from;
    this.checkText = checkText;
  }

  /** May be read from any thread. */
  Place reached() {
    return reached;
  }

  /** Takes the server's word that it has sent every transaction that committed below an LSN. */
  void advance(long lsn, LogListener listener) {
    if (!inTransaction && lsn > reached.lsn()) {
      reached = reached.at(lsn);
      outbox.reached(reached.position(), listener);
    }
  }

  void endPoll(LogListener listener) {
    outbox.endPoll(listener);
  }

  void decode(Wire wire, LogListener listener) throws IOException {
    char type = wire.readTag();
    switch (type) {
      case 'B' -> {
        commitLsn = wire.readLong();
        commitMicros = wire.readLong() + EPOCH_MICROS;
        xid = wire.readUnsignedInt();
        inTransaction = true;
        announced = false;
      }
      case 'C' -> {
        wire.skip(1 + Long.BYTES); // Flags and the commit LSN come before the end LSN.
        inTransaction = false;
        advance(wire.readLong(), listener);
      }
      case 'R' -> relations.describe(wire);
      case 'I' -> change(Op.INSERT, wire, listener);
      case 'U' -> change(Op.UPDATE, wire, listener);
      case 'D' -> change(Op.DELETE, wire, listener);
      case 'T' -> truncate(wire, listener);
      // A type's name, an origin, and the Stream Abort that 18 sends with no stream begun.
      case 'Y', 'O', 'A' -> {}
      default -> throw new IllegalStateException("Unknown pgoutput message " + (int) type);
    }
  }

  /** An old row is marked K (identity only) or O (whole), and a new row N. */
  private void change(Op op, Wire wire, LogListener listener) throws IOException {
    Binding binding = relations.bind(wire.readUnsignedInt(), op, announce(listener));
    if (binding == null) {
      return;
    }
    Tuple before = null;
    Tuple after = null;
    try {
      char mark = wire.readTag();
      if (mark != 'N') {
        before = binding.read(wire, row, mark == 'K', checkText);
        mark = op == Op.UPDATE ? wire.readTag() : mark;
      }
      if (mark == 'N') {
        after = binding.read(wire, row, false, checkText);
      }
    } catch (CharacterCodingException e) {
      row.clear();
      String reason = "A row of %s holds text that is not UTF-8.";
      outbox.gap(binding.table(), Gap.Kind.UNLOGGED, reason, listener);
      return;
    }
    outbox.change(binding, op, before, after, listener);
  }

  private void truncate(Wire wire, LogListener listener) throws IOException {
    int count = wire.readInt();
    wire.skip(1); // CASCADE and RESTART IDENTITY.
    Set<Long> emptied = new HashSet<>();
    Map<TableName, Entry> tables = new LinkedHashMap<>();
    for (int i = 0; i < count; i++) {
      long oid = wire.readUnsignedInt();
      emptied.add(oid);
      Entry table = relations.tableOf(oid, announce(listener));
      if (table != null) {
        tables.put(table.name, table);
      }
    }
    outbox.flush();
    for (Entry table : tables.values()) {
      if (emptied.contains(table.signature.oid())
          || emptied.containsAll(table.signature.leaves())) {
        listener.change(table.name, table.columns, Op.TRUNCATE, null, null);
      } else {
        String reason = "Some but not all partitions of %s were truncated.";
        outbox.gap(table.name, Gap.Kind.UNLOGGED, reason, listener);
      }
    }
  }

  /** Waits for the first change, because servers before 15 also send empty transactions. */
  private Transaction announce(LogListener listener) {
    long order = reached.at(commitLsn + 1).order();
    if (!announced) {
      announced = true;
      StringBuilder position = Place.appendLsn(new StringBuilder(40).append("lsn="), commitLsn);
      position.append(" xid=").append(xid);
      outbox.begin(new Stamp(order, commitMicros, position.toString()), listener);
    }
    return new Transaction(order, xid, listener);
  }
}
