package dev.laketail.mysql.binlog;

import dev.laketail.core.Json;
import dev.laketail.core.LaketailException;
import dev.laketail.core.TableName;
import dev.laketail.core.source.Position;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a lake stores of a position.
 *
 * @param database the URL's, or empty
 * @param created when the file was made, or zero if that was not asked
 * @param gtids the transactions before the place
 * @param named whether the last of them had a GTID, so that another server can go on from here
 */
public record Cursor(
    String database,
    String server,
    Place place,
    long created,
    String gtids,
    boolean named,
    @Nullable Overlap overlap) {

  /**
   * The part of a new server's log that may hold transactions which the lake has from the last.
   *
   * @param end the order at which it ends
   */
  public record Overlap(long end, List<Lead> leads) {}

  /** Tables that have more transactions than the lake as a whole. */
  public record Lead(String gtids, List<TableName> tables) {}

  public static Cursor of(Position position) {
    if (!position.token().startsWith("{")) {
      throw new LaketailException(
          LaketailException.Kind.SETUP,
          "This lake was not written from MySQL or MariaDB. Give this source a lake of its own.");
    }
    return Json.read(position.token(), Cursor.class);
  }

  public Position in(Binlog binlog) {
    return new Position(binlog.order(place), Json.write(this));
  }

  /** Returns a cursor at a later place of the same log. */
  public Cursor at(
      Place next, long nextCreated, Gtids nextGtids, boolean nextNamed, @Nullable Overlap left) {
    return new Cursor(database, server, next, nextCreated, nextGtids.toString(), nextNamed, left);
  }
}
