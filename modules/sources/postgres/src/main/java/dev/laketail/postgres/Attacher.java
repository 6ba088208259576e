package dev.laketail.postgres;

import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Gap;
import dev.laketail.core.source.Source.Attachment;
import dev.laketail.postgres.Publications.Choice;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes, checks and removes a lake's slot and publications. */
final class Attacher {
  private final Connections connections;
  private final PublicationChooser chooser;
  private final Duration slotWait;

  /** Why the slot's log cannot be decoded, if a stream has found that it cannot. */
  private volatile @Nullable String unreadable;

  Attacher(Connections connections, PublicationChooser chooser, Duration slotWait) {
    this.connections = connections;
    this.chooser = chooser;
    this.slotWait = slotWait;
  }

  void giveUpSlot(String reason) {
    unreadable = reason;
  }

  Attachment attach(
      Connection connection,
      Connection replication,
      String lakeId,
      List<TableName> tables,
      @Nullable Place stored,
      List<Place> ahead)
      throws SQLException {
    Place server = ServerLog.identify(replication);
    Slot slot = Slot.find(connection, lakeId);
    if (slot != null) {
      slot.requireFree();
    }
    Choice choice = chooser.choose(connection, lakeId, tables);
    Publications publications = new Publications(connection, choice);
    if (!choice.own() && !publications.missing().isEmpty()) {
      throw new LaketailException(
          LaketailException.Kind.SETUP, Surveyor.missing(publications.missing().get(0)).describe());
    }
    boolean sameLog = stored == null || ServerLog.contains(replication, server, stored);
    for (Place place : ahead) {
      sameLog &= ServerLog.contains(replication, server, place);
    }
    String reason = whyUnusable(Slot.nameFor(lakeId), slot, sameLog, publications);
    Gap.Kind kind = sameLog ? Gap.Kind.LOST : Gap.Kind.FOREIGN;
    int epoch = stored == null ? 0 : stored.epoch() + (sameLog ? 0 : 1);
    // The earliest place from which some table needs the log.
    Place needed =
        stored == null || !stored.slotless()
            ? stored
            : ahead.stream().min(Comparator.comparingLong(Place::lsn)).orElse(null);
    if (stored != null && slot == null && (!sameLog || needed == null)) {
      Gap gap = sameLog ? null : new Gap(kind, Objects.requireNonNull(reason));
      return new Attachment(server.inEpoch(epoch).withSlot(false).position(), gap, false);
    }
    long lsn;
    if (slot != null && reason == null) {
      lsn = slot.confirmedLsn();
      if (needed != null && lsn > needed.lsn()) {
        reason =
            "The replication slot %s has moved on to %s, past the lake's position %s."
                .formatted(slot.name(), Place.format(lsn), Place.format(needed.lsn()));
      }
    } else {
      if (slot != null) {
        Slot.drop(replication, slot.name());
      }
      lsn = start(connection, replication, lakeId, publications);
    }
    settle(connection, lakeId, choice, publications, Set.copyOf(tables));
    if (stored == null) {
      return new Attachment(server.at(lsn).position(), null, false);
    }
    Place start = server.at(sameLog ? Math.max(lsn, stored.lsn()) : lsn).inEpoch(epoch);
    Gap gap = reason == null ? null : new Gap(kind, reason);
    return new Attachment(start.position(), gap, server.timeline() != stored.timeline());
  }

  /** Makes a server that has been without a slot keep its log, from the LSN that it returns. */
  long claim(Connection connection, String lakeId, List<TableName> tables) throws SQLException {
    Choice choice = chooser.choose(connection, lakeId, tables);
    Publications publications = new Publications(connection, choice);
    Slot slot = Slot.find(connection, lakeId);
    long lsn =
        slot != null
            ? slot.confirmedLsn()
            : connections.callReplication(
                replication -> start(connection, replication, lakeId, publications));
    settle(connection, lakeId, choice, publications, Set.copyOf(tables));
    return lsn;
  }

  List<String> teardown(Connection connection, String lakeId) throws SQLException {
    List<String> removed = new ArrayList<>();
    Slot slot = Slot.find(connection, lakeId);
    if (slot != null) {
      slot.requireFree();
      connections.callReplication(
          replication -> {
            Slot.drop(replication, slot.name());
            return removed.add("replication slot " + slot.name());
          });
    }
    for (String name :
        Publications.existing(connection, PublicationChooser.ownFor(lakeId).names())) {
      Sql.execute(connection, "DROP PUBLICATION " + Sql.quote(name));
      removed.add("publication " + name);
    }
    chooser.forget(lakeId);
    return removed;
  }

  private void settle(
      Connection connection,
      String lakeId,
      Choice choice,
      Publications publications,
      Set<TableName> tables)
      throws SQLException {
    unreadable = null;
    chooser.settle(lakeId, choice);
    if (choice.own()) {
      for (String statement : new Publisher(choice.names()).restore(publications)) {
        Sql.execute(connection, statement);
      }
      for (String statement : Publisher.retain(publications, tables)) {
        Publisher.attempt(connection, List.of(statement));
      }
    }
  }

  private @Nullable String whyUnusable(
      String name, @Nullable Slot slot, boolean sameLog, Publications publications) {
    if (!sameLog) {
      return "The server's log does not lead up to the lake's position: it is another server, or"
          + " one that was restored or promoted from an earlier point.";
    }
    if (slot == null) {
      return "The replication slot " + name + " is gone, and with it the log since the last run.";
    }
    if (slot.lost()) {
      return "The server has invalidated the replication slot %s, as it does when a slot holds more WAL than max_slot_wal_keep_size."
          .formatted(name);
    }
    if (!publications.missing().isEmpty()) {
      return "The publication " + publications.missing().get(0) + " was dropped.";
    }
    return unreadable;
  }

  /** The publications come first, as log from before they were made cannot be decoded. */
  private long start(
      Connection connection, Connection replication, String lakeId, Publications publications)
      throws SQLException {
    for (String name : publications.missing()) {
      Sql.execute(
          connection,
          new Publisher(publications.names()).create(name, publications.serverVersion()));
    }
    return Slot.create(replication, lakeId, slotWait);
  }
}
