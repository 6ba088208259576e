package dev.laketail.postgres;

import dev.laketail.core.Op;
import dev.laketail.core.RowBuilder;
import dev.laketail.core.Stamp;
import dev.laketail.core.TableName;
import dev.laketail.core.source.LogListener;
import dev.laketail.postgres.Owners.Owner;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns the messages of pgoutput's protocol 1 into calls of a listener. */
final class PgOutputDecoder {
  /** PostgreSQL's clock starts in the year 2000. */
  static final long EPOCH_MICROS = 946_684_800_000_000L;

  private final LoggedRelations relations;
  private final boolean checkText;
  private final RowBuilder row = new RowBuilder();
  private final Set<TableName> gapsInTransaction = new HashSet<>();
  private volatile Place reached;

  private boolean inTransaction;
  private boolean announced;
  private long commitLsn;
  private long commitMicros;
  private long xid;

  PgOutputDecoder(LoggedRelations relations, Place from, boolean checkText) {
    this.relations = relations;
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
      listener.reached(reached.position());
    }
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
        gapsInTransaction.clear();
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
    LoggedRelation relation = relations.get(wire.readUnsignedInt());
    TableName table = relation.owner().name();
    announce(listener);
    byte[] before = null;
    byte[] after = null;
    try {
      char mark = wire.readTag();
      if (mark != 'N') {
        before = relation.readRow(wire, row, mark == 'K', checkText);
        mark = op == Op.UPDATE ? wire.readTag() : mark;
      }
      if (mark == 'N') {
        after = relation.readRow(wire, row, false, checkText);
      }
    } catch (CharacterCodingException e) {
      row.clear();
      gap(table, "A row of %s holds text that is not UTF-8.", listener);
      return;
    }
    if (op != Op.INSERT && !relation.namesRows()) {
      gap(table, "Rows of %s were changed while it had another replica identity.", listener);
    }
    listener.change(table, relation.columns(), op, before, after);
  }

  private void truncate(Wire wire, LogListener listener) throws IOException {
    int count = wire.readInt();
    wire.skip(1); // CASCADE and RESTART IDENTITY.
    List<Long> oids = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      oids.add(wire.readUnsignedInt());
    }
    Map<TableName, LoggedRelation> tables = new LinkedHashMap<>();
    for (Long oid : oids) {
      LoggedRelation relation = relations.get(oid);
      tables.put(relation.owner().name(), relation);
    }
    announce(listener);
    Set<Long> emptied = Set.copyOf(oids);
    for (LoggedRelation relation : tables.values()) {
      Owner owner = relation.owner();
      if (emptied.contains(owner.rootOid()) || emptied.containsAll(owner.leaves())) {
        listener.change(owner.name(), relation.columns(), Op.TRUNCATE, null, null);
      } else {
        gap(owner.name(), "Some but not all partitions of %s were truncated.", listener);
      }
    }
  }

  private void gap(TableName table, String reason, LogListener listener) {
    if (gapsInTransaction.add(table)) {
      listener.gap(table, reason.replace("%s", table.toString()));
    }
  }

  /** Waits for the first change, because servers before 15 also send empty transactions. */
  private void announce(LogListener listener) {
    if (!announced) {
      announced = true;
      StringBuilder position = Place.appendLsn(new StringBuilder(40).append("lsn="), commitLsn);
      listener.begin(
          new Stamp(
              reached.at(commitLsn + 1).order(),
              commitMicros,
              position.append(" xid=").append(xid).toString()));
    }
  }
}
